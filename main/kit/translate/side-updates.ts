import { PlanEntry, type TranscriptUpdate } from '../../../common/transcript/index.ts'
import { dropOldest } from '../bounded.ts'
import { at, defined, type Json, object, objects, oneOf, string } from '../wire/json.ts'
import { textIn } from './content.ts'

type Growing = Extract<TranscriptUpdate, { kind: 'subagent' | 'compaction' }>

interface Tracked {
  update: Growing
  text: string
  /** The length of `text` when it last went out. */
  sent: number
}

/** A growing text is resent whole, so it waits until it has grown by this share: the total stays linear. */
const GROWTH = 1.25
const MAX_TEXT_CHARACTERS = 2 ** 20
const MAX_TRACKED = 256

const entriesIn = (entries: unknown): PlanEntry[] =>
  objects(entries).map(({ content, status }) => ({
    content: string(content) ?? '',
    status: oneOf(PlanEntry.fields.status.literals, status) ?? 'pending',
  }))

function planOf({ planId, type, entries, content }: Json): TranscriptUpdate | undefined {
  const plan = { kind: 'plan', id: string(planId) ?? 'plan', removed: false } as const
  if (type === 'markdown') return { ...plan, markdown: string(content) ?? '' }
  return type === 'items' ? { ...plan, entries: entriesIn(entries) } : undefined
}

function noticeOf({ severity, title, description }: Json): TranscriptUpdate {
  return defined({
    kind: 'notice',
    severity: oneOf(['warning', 'error'], severity) ?? 'info',
    title: string(title) ?? '',
    description: string(description),
  })
}

/** ACP clears a field with null. The transcript merges updates, so there it takes an empty text. */
const patched = (value: unknown): string | undefined => (value === null ? '' : string(value))

/** Plans, notices, compactions and sub-agents: what stands beside the answer and the calls. */
export class SideUpdates {
  readonly #emit: (update: TranscriptUpdate) => void
  readonly #tracked = new Map<string, Tracked>()

  constructor(emit: (update: TranscriptUpdate) => void) {
    this.#emit = emit
  }

  apply(update: Json): void {
    const name = string(update.sessionUpdate) ?? 'update'
    const unknown = { kind: 'unknown', name, value: update } as const
    switch (name) {
      case 'plan':
        return this.#emit({ kind: 'plan', id: 'plan', entries: entriesIn(update.entries) })
      case 'plan_update':
        return this.#emit(planOf(object(update.plan)) ?? unknown)
      case 'plan_removed':
        return this.#emit({ kind: 'plan', id: string(update.planId) ?? 'plan', removed: true })
      case 'notice':
        return this.#emit(noticeOf(update))
      case 'compaction_update': {
        const fields = { status: string(update.status), error: patched(update.error) }
        return this.#patch(this.#track('compaction', update.compactionId), fields, update.summary)
      }
      case 'compaction_summary_chunk':
        return this.#grow(this.#track('compaction', update.compactionId), textIn([update.content]))
      case 'subagent_update':
        return this.#patchSubagent(update)
      case 'session_message':
        return this.#patch(this.#message(update), { title: this.#messageTitle(update) }, update.content)
      case 'session_message_chunk':
        return this.#grow(this.#message(update), textIn([update.content]))
      default:
        return this.#emit(unknown)
    }
  }

  subagentSays(sessionId: string, text: string): void {
    this.#grow(this.#track('subagent', sessionId), text)
  }

  /** Sends the ends of texts that were held back. */
  flush(): void {
    for (const tracked of this.#tracked.values()) if (tracked.text.length !== tracked.sent) this.#send(tracked)
  }

  /** ACP calls a sub-agent that has stopped idle, however its work ended. */
  #patchSubagent({ sessionId, title, description, state }: Json): void {
    const tracked = this.#track('subagent', sessionId)
    const { state: name, stopReason, error } = object(state)
    const failure = string(at(error, 'message'))
    if (failure) tracked.text = `${tracked.text}\n\n${failure}`.trimStart()
    const ending = stopReason === 'error' ? 'failed' : stopReason === 'end_turn' ? undefined : string(stopReason)
    const fields = { title: patched(title), description: patched(description) }
    this.#patch(tracked, { ...fields, state: state === null ? '' : (ending ?? string(name)) })
  }

  #message({ messageId }: Json): Tracked {
    return this.#track('subagent', `message:${string(messageId)}`)
  }

  #messageTitle({ senderSessionId, recipientSessionId }: Json): string | undefined {
    const nameOf = (id: unknown): string | undefined => {
      const update = this.#tracked.get(`subagent ${string(id)}`)?.update
      return update?.kind === 'subagent' ? update.title || 'a sub-agent' : undefined
    }
    const [sender, recipient] = [nameOf(senderSessionId), nameOf(recipientSessionId)]
    return sender ? `Message from ${sender}` : recipient && `Message to ${recipient}`
  }

  #track(kind: Growing['kind'], rawId: unknown): Tracked {
    const id = string(rawId) ?? kind
    const update: Growing = kind === 'compaction' ? { kind, id, status: 'in_progress' } : { kind, id }
    const tracked = this.#tracked.get(`${kind} ${id}`) ?? { update, text: '', sent: 0 }
    this.#tracked.set(`${kind} ${id}`, tracked)
    dropOldest(this.#tracked, MAX_TRACKED)
    return tracked
  }

  #patch(tracked: Tracked, fields: Readonly<Record<string, string | undefined>>, content?: unknown): void {
    tracked.update = { ...tracked.update, ...defined(fields) }
    if (content !== undefined) tracked.text = textIn(content)
    this.#send(tracked, content !== undefined)
  }

  #grow(tracked: Tracked, text: string): void {
    if (tracked.text.length > MAX_TEXT_CHARACTERS) return
    tracked.text += text
    if (tracked.text.length > tracked.sent * GROWTH) this.#send(tracked)
  }

  #send(tracked: Tracked, replaced = false): void {
    const { update, text, sent } = tracked
    tracked.sent = text.length
    if (!replaced && text.length === sent) return this.#emit(update)
    this.#emit(update.kind === 'compaction' ? { ...update, summary: text } : { ...update, text })
  }
}
