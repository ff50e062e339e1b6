import type { TranscriptUpdate } from '../../../common/transcript/index.ts'
import { dropOldest } from '../bounded.ts'
import { at, defined, type Json, object, oneOf, string } from '../wire/json.ts'
import { textIn } from './content.ts'
import { planIn } from './plans.ts'

type Growing = Extract<TranscriptUpdate, { kind: 'subagent' | 'compaction' }>

type TextField = 'text' | 'thoughts'

interface Tracked extends Record<TextField, string> {
  update: Growing
  /** The length of each text when it last went out. */
  readonly sent: Record<TextField, number>
  /** The rest is about a sub-agent. */
  takesCancel?: boolean
  idle?: boolean
  planId?: string
}

/** A growing text is resent whole, so it waits until it has grown by this share: the total stays linear. */
const GROWTH = 1.25
const MAX_TEXT_CHARACTERS = 2 ** 20
const MAX_TRACKED = 256
const TEXT_FIELDS: readonly TextField[] = ['text', 'thoughts']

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
      case 'plan_update':
      case 'plan_removed': {
        const plan = planIn(update)
        return this.#emit(plan ? { kind: 'plan', ...plan } : unknown)
      }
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

  subagentSays(sessionId: string, field: TextField, text: string): void {
    this.#grow(this.#track('subagent', sessionId), text, field)
  }

  /** The plan goes inside the sub-agent's item, so that nothing takes it for the session's. */
  subagentPlans(sessionId: string, update: Json): void {
    const found = planIn(update)
    const tracked = this.#track('subagent', sessionId)
    if (!found || (found.removed && found.id !== tracked.planId)) return
    const { id, ...plan } = found
    tracked.planId = id
    this.#emit({ ...tracked.update, kind: 'subagent', plan })
  }

  canCancel(sessionId: string): boolean {
    const update = this.#tracked.get(`subagent ${sessionId}`)?.update
    return update?.kind === 'subagent' && update.cancellable === true
  }

  /** Sends the ends of texts that were held back. */
  flush(): void {
    for (const tracked of this.#tracked.values()) {
      const { text, thoughts, sent } = tracked
      if (text.length !== sent.text || thoughts.length !== sent.thoughts) this.#send(tracked)
    }
  }

  /** For a session that will say no more. */
  close(): void {
    for (const tracked of this.#tracked.values()) {
      if ('cancellable' in tracked.update && tracked.update.cancellable) this.#patch(tracked, { cancellable: false })
    }
    this.flush()
  }

  /** ACP calls a sub-agent that has stopped idle, however its work ended. */
  #patchSubagent({ sessionId, title, description, state, capabilities }: Json): void {
    const tracked = this.#track('subagent', sessionId)
    const { state: name, stopReason, error } = object(state)
    const failure = string(at(error, 'message'))
    if (failure) tracked.text = `${tracked.text}\n\n${failure}`.trimStart()
    const ending = stopReason === 'error' ? 'failed' : stopReason === 'end_turn' ? undefined : string(stopReason)
    const fields = { title: patched(title), description: patched(description) }
    if (capabilities !== undefined) tracked.takesCancel = Boolean(at(capabilities, 'cancel'))
    if (state !== undefined) tracked.idle = name === 'idle'
    const cancellable = tracked.takesCancel === undefined ? undefined : tracked.takesCancel && !tracked.idle
    this.#patch(tracked, { ...fields, cancellable, state: state === null ? '' : (ending ?? string(name)) })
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
    const tracked = this.#tracked.get(`${kind} ${id}`) ?? {
      update,
      text: '',
      thoughts: '',
      sent: { text: 0, thoughts: 0 },
    }
    this.#tracked.set(`${kind} ${id}`, tracked)
    dropOldest(this.#tracked, MAX_TRACKED)
    return tracked
  }

  #patch(tracked: Tracked, fields: Readonly<Record<string, string | boolean | undefined>>, content?: unknown): void {
    tracked.update = { ...tracked.update, ...defined(fields) }
    if (content !== undefined) tracked.text = textIn(content)
    this.#send(tracked, content === undefined ? undefined : ['text'])
  }

  #grow(tracked: Tracked, text: string, field: TextField = 'text'): void {
    if (tracked[field].length > MAX_TEXT_CHARACTERS) return
    tracked[field] += text
    if (tracked[field].length > tracked.sent[field] * GROWTH) this.#send(tracked, [field])
  }

  /** `fields` are the texts that go out. By default they are those that have grown. */
  #send(tracked: Tracked, fields = TEXT_FIELDS.filter((field) => tracked[field].length !== tracked.sent[field])): void {
    let { update } = tracked
    for (const field of fields) {
      tracked.sent[field] = tracked[field].length
      update = { ...update, [update.kind === 'compaction' ? 'summary' : field]: tracked[field] }
    }
    this.#emit(update)
  }
}
