import { randomBytes } from 'node:crypto'
import type { AgentPart, TranscriptUpdate, Usage } from '../../../common/transcript/index.ts'
import type { Dialect } from '../profiles/dialect.ts'
import { defined, type Json, object, string } from '../wire/json.ts'
import { readableError } from '../wire/request-errors.ts'
import { addUsage, blockOf, textIn, usageOf } from './content.ts'
import { SideUpdates } from './side-updates.ts'
import { type TextKind, TextRun } from './text-run.ts'
import type { CallContext } from './tool-call.ts'
import { ToolCalls } from './tool-calls.ts'

/** Turns one session's updates into parts. It knows nothing of processes or time: the same updates give the same parts. */
export class Translator {
  readonly calls: ToolCalls
  readonly #dialect: Dialect
  readonly #emit: (part: AgentPart) => void
  readonly #callContext: CallContext
  readonly #text: TextRun
  readonly #side: SideUpdates
  /** Keeps ids apart from those that an earlier process gave the same session. */
  readonly #idPrefix = randomBytes(3).toString('base64url')
  #idCount = 0
  #inTurn = false
  #errorAnnounced = false
  /** Text that is the turn's error if nothing follows it, and part of the answer otherwise. */
  #suspectedError: string | undefined
  #requestsUsage: Usage | undefined
  #sessionUsage: Usage | undefined

  constructor(dialect: Dialect, cwd: string, emit: (part: AgentPart) => void) {
    this.#dialect = dialect
    this.#emit = emit
    this.#text = new TextRun(emit, () => this.#nextId())
    this.#side = new SideUpdates((update) => this.show(update))
    this.#callContext = {
      dialect,
      cwd,
      cancelling: false,
      emit: (part) => {
        if (part.type === 'tool-input-start') this.endText()
        emit(part)
      },
    }
    this.calls = new ToolCalls(this.#callContext)
  }

  get hasOpenText(): boolean {
    return this.#text.isOpen
  }

  set cancelling(cancelling: boolean) {
    this.#callContext.cancelling = cancelling
  }

  apply(update: Json): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        return this.#chunk('text', update)
      case 'agent_thought_chunk':
        return this.#chunk('reasoning', update)
      case 'tool_call':
      case 'tool_call_update':
        return this.calls.update(update)
      case 'user_message_chunk':
        return // An echo of the prompt, which the caller has.
      case 'subagent_update':
        this.calls.placeSubagent(update)
        return this.#side.apply(update)
      default:
        return this.#side.apply(update)
    }
  }

  /** A sub-agent's calls are shown, and judged, as the session's own. Its words, thoughts and plan go in its item. */
  applyFromSubagent(sessionId: string, update: Json): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk': {
        const content = object(update.content)
        const field = update.sessionUpdate === 'agent_message_chunk' ? 'text' : 'thoughts'
        if (content.type !== 'text') return this.#showContent(content)
        return this.#side.subagentSays(sessionId, field, textIn([content]))
      }
      case 'plan':
      case 'plan_update':
      case 'plan_removed':
        return this.#side.subagentPlans(sessionId, update)
      case 'tool_call':
      case 'tool_call_update':
        return this.calls.update(update, sessionId)
      case 'subagent_update':
        this.calls.placeSubagent(update, sessionId)
        return this.#side.apply(update)
      case 'notice':
        return this.#side.apply(update)
    }
  }

  canCancel(subagent: string): boolean {
    return this.#side.canCancel(subagent)
  }

  /** Takes note of an update that belongs to the session's controls and shows nothing. */
  observe(update: Json): void {
    if (this.#inTurn && this.#dialect.announcesError?.(update)) this.#errorAnnounced = true
  }

  show(update: TranscriptUpdate): void {
    // These change an earlier item in place, and may do so in the middle of a sentence.
    if (update.kind !== 'subagent' && update.kind !== 'plan') this.endText()
    this.#emit({ type: 'update', update })
  }

  endText(): void {
    this.#releaseSuspectedError()
    this.#text.end()
  }

  /** `opening` are the parts from between turns that this turn's stream begins with. */
  startTurn(opening: readonly AgentPart[] = []): void {
    this.calls.startTurn(
      new Set(opening.flatMap((part) => (part.type === 'tool-input-start' ? [part.toolCallId] : []))),
    )
    this.#inTurn = true
    this.#errorAnnounced = false
    this.#requestsUsage = undefined
  }

  /** Ends the turn with the agent's answer to the prompt. */
  finishTurn(response: Json): void {
    const stopReason = string(response.stopReason) ?? 'end_turn'
    const failed = stopReason === 'end_turn' && (this.#errorAnnounced || this.#suspectedError !== undefined)
    const message = failed ? readableError(this.#takeSuspectedError() ?? 'The model request failed.') : undefined
    this.#closeTurn(!failed && stopReason !== 'cancelled' && !this.#callContext.cancelling)
    this.#emit(
      defined({
        type: 'finish',
        id: this.#nextId(),
        finishReason: failed ? 'error' : stopReason,
        usage: this.#turnUsage(usageOf(response.usage)),
        failure: message === undefined ? undefined : { message },
      }),
    )
  }

  /** Ends a turn that failed with `message`, which some agents have just said as text too. */
  breakTurn(message: string): void {
    if (this.#suspectedError && message.includes(readableError(this.#suspectedError))) this.#takeSuspectedError()
    this.#closeTurn(false)
  }

  /** Closes whatever is open, for a session that will say no more. */
  close(): void {
    this.endText()
    this.#side.close()
    this.calls.abandonAll()
  }

  #closeTurn(whole: boolean): void {
    this.endText()
    this.#side.flush()
    this.calls.endTurn(whole)
    this.#callContext.cancelling = false
    this.#inTurn = false
  }

  #chunk(kind: TextKind, update: Json): void {
    const content = object(update.content)
    const { text } = content
    if (content.type !== 'text' || typeof text !== 'string') return this.#showContent(content)
    const usage = usageOf(this.#dialect.requestUsage?.(update))
    if (usage) this.#requestsUsage = addUsage(usage, this.#requestsUsage)
    if (text === '') return
    if (this.#suspectedError !== undefined) this.#releaseSuspectedError()
    const suspect = kind === 'text' && this.#inTurn && (this.#errorAnnounced || this.#dialect.isErrorText?.(text))
    if (suspect) this.#suspectedError = text
    else this.#text.write(kind, text, update.messageId)
  }

  #showContent(content: Json): void {
    const block = blockOf(content)
    this.show(
      block ? { kind: 'content', block } : { kind: 'unknown', name: string(content.type) ?? 'content', value: content },
    )
  }

  #takeSuspectedError(): string | undefined {
    const text = this.#suspectedError
    this.#suspectedError = undefined
    return text
  }

  #releaseSuspectedError(): void {
    const text = this.#takeSuspectedError()
    if (text !== undefined) this.#text.write('text', text, undefined)
  }

  #turnUsage(reported: Usage | undefined): Usage | undefined {
    if (!reported || !this.#dialect.cumulativeUsage) return reported ?? this.#requestsUsage
    const growth = addUsage(reported, this.#sessionUsage, -1)
    this.#sessionUsage = reported
    return (growth.totalTokens ?? 0) < 0 ? reported : growth
  }

  #nextId(): string {
    return `${this.#idPrefix}-${++this.#idCount}`
  }
}
