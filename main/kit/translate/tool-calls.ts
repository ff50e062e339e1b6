import { isAbsolute } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { dropOldest } from '../bounded.ts'
import { type Json, string } from '../wire/json.ts'
import { type CallContext, ToolCall } from './tool-call.ts'

/** Output may follow a result closely, so the latest finished calls are kept whole. Of older ones the id is enough. */
const KEPT_CALLS = 32
const KEPT_IDS = 50_000
const MAX_OPEN_CALLS = 2000

/** Whether a request is about something else than the one that is still open under the same call id. */
function conflicts({ openRequest, rawInput }: ToolCall, request: Json): boolean {
  const field = (request.rawInput ?? rawInput) == null ? 'title' : 'rawInput'
  return openRequest !== undefined && request[field] != null && !isDeepStrictEqual(request[field], openRequest[field])
}

/** Keeps a sub-agent's ids apart from its parent's. */
const keyOf = (id: string, subagent: string | undefined): string => (subagent === undefined ? id : `${subagent}:${id}`)

/** The calls of one session. */
export class ToolCalls {
  readonly #context: CallContext
  readonly #open = new Map<string, ToolCall>()
  readonly #finished = new Map<string, ToolCall>()
  readonly #finishedIds = new Set<string>()
  /** By id: the keys of further calls that this turn asked about under that id while its own call was waiting. */
  readonly #twins = new Map<string, string[]>()
  /** How many calls of this turn have had each id. */
  readonly #uses = new Map<string, number>()
  /** By sub-agent: the folder that it works in, when it or a parent has named one. */
  readonly #folders = new Map<string | undefined, string | undefined>()

  constructor(context: CallContext) {
    this.#context = context
  }

  get openIds(): string[] {
    return [...this.#open.values()].map(({ toolCallId }) => toolCallId)
  }

  /** Takes the folder from a `subagent_update`. A sub-agent that names none has its parent's. */
  placeSubagent({ sessionId, cwd }: Json, parent?: string): void {
    if (typeof sessionId !== 'string' || (cwd === undefined && this.#folders.has(sessionId))) return
    this.#folders.set(sessionId, typeof cwd === 'string' && isAbsolute(cwd) ? cwd : this.#folders.get(parent))
    dropOldest(this.#folders, KEPT_IDS)
  }

  update(update: Json, subagent?: string): void {
    const id = string(update.toolCallId) ?? ''
    const key = this.#keyFor(keyOf(id, subagent), update)
    const known = this.#open.get(key) ?? this.#finished.get(key)
    const announces = update.sessionUpdate === 'tool_call'
    // Some agents announce a call only after it has been asked about, even when it was refused.
    const repeatsResult =
      known?.title === update.title && (known?.refused || update.status === 'completed' || update.status === 'failed')
    if (known && (!known.done || !announces || repeatsResult)) this.#apply(key, known, update, false)
    else if (announces || !this.#finishedIds.has(key)) {
      const queued = update.status === 'pending' && subagent === undefined && this.#open.size > 0
      this.#apply(key, Object.assign(this.#create(key, id, subagent), { queued }), update, false)
    }
  }

  /** The call that a permission request is about, which may never have been announced. */
  ask(update: Json, subagent?: string): ToolCall {
    const id = string(update.toolCallId) ?? 'request'
    let key = keyOf(id, subagent)
    let call = this.#open.get(key) ?? this.#create(key, id, subagent)
    if (conflicts(call, update)) {
      const { kind, name } = call
      call = Object.assign(this.#named(key, id, subagent), { kind, name })
      this.#twins.set(key, [...(this.#twins.get(key) ?? []), call.toolCallId])
      this.#add((key = call.toolCallId), call)
    }
    call.openRequest = update
    this.#apply(key, call, update, true)
    return call
  }

  startTurn(mentioned: ReadonlySet<string>): void {
    this.#finished.clear()
    this.#uses.clear()
    this.#twins.clear()
    for (const [key, call] of this.#open) {
      call.mentioned = mentioned.has(call.toolCallId)
      this.#uses.set(key, 1)
    }
  }

  /** A call that is open after a whole turn may be running in the background. After a broken turn it is not. */
  endTurn(whole: boolean): void {
    for (const [key, call] of this.#open) {
      if (call.refused || (!whole && !call.outlivedTurn)) this.#abandon(key, call)
      else if (!call.outlivedTurn) call.mention()
      call.sendHeldOutput()
      call.outlivedTurn = true
      // What follows may open the next turn's stream, which has to stand alone.
      call.mentioned = false
    }
  }

  abandonAll(): void {
    for (const [key, call] of this.#open) this.#abandon(key, call)
  }

  /** Of the calls that share an id, a failure is taken to be about one that was refused, and all else about another. */
  #keyFor(key: string, { status }: Json): string {
    const twins = this.#twins.get(key)
    if (!twins) return key
    const open = [key, ...twins].filter((candidate) => this.#open.has(candidate))
    return open.find((candidate) => this.#open.get(candidate)?.refused === (status === 'failed')) ?? open[0] ?? key
  }

  #create(key: string, id: string, subagent: string | undefined): ToolCall {
    return this.#add(key, this.#named(key, id, subagent))
  }

  #named(key: string, id: string, subagent: string | undefined): ToolCall {
    const use = (this.#uses.get(key) ?? 0) + 1
    if (this.#uses.size < KEPT_IDS) this.#uses.set(key, use)
    return new ToolCall(id, use === 1 ? key : `${key}~${use}`, this.#context, this.#folders.get(subagent))
  }

  #add(key: string, call: ToolCall): ToolCall {
    this.#finished.delete(key)
    this.#open.set(key, call)
    const [oldest] = this.#open.size > MAX_OPEN_CALLS ? this.#open : []
    if (oldest) this.#abandon(...oldest)
    return call
  }

  #apply(key: string, call: ToolCall, update: Json, asking: boolean): void {
    call.apply(update, asking)
    if (call.done) this.#retire(key, call)
  }

  #abandon(key: string, call: ToolCall): void {
    call.abandon()
    this.#retire(key, call)
  }

  #retire(key: string, call: ToolCall): void {
    if (!this.#open.delete(key)) return
    this.#finished.set(key, call)
    this.#finishedIds.add(key)
    dropOldest(this.#finished, KEPT_CALLS)
    dropOldest(this.#finishedIds, KEPT_IDS)
  }
}
