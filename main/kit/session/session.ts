import type { AgentPart, PromptBlock, SessionControls } from '../../../common/transcript/index.ts'
import { within } from '../deadline.ts'
import { CancelUnsettled, type PromptError, SessionClosed } from '../errors.ts'
import { callListener } from '../listener.ts'
import { Controls, isControlsUpdate } from '../translate/controls.ts'
import { Translator } from '../translate/translator.ts'
import type { SessionOptions } from '../types/session.ts'
import { type Json, object } from '../wire/json.ts'
import type { Outcome } from '../wire/link.ts'
import { ErrorCode, type IncomingRequest } from '../wire/rpc.ts'
import type { SessionHost } from './host.ts'
import { IdleParts } from './idle-parts.ts'
import { OpenRequest } from './open-request.ts'
import { askPermission, PERMISSION_CANCELLED } from './permission.ts'
import { askQuestion, QUESTION_CANCELLED } from './question.ts'
import { Turn } from './turn.ts'

/** Text between turns has no end marker, so a silence this long ends it. */
const IDLE_TEXT_MS = 1000

export interface SessionSetup extends SessionOptions {
  readonly sessionId: string
  readonly cwd: string
  /** Removes the session from its connection. */
  readonly forget: () => void
}

/** ACP's audio block has no `uri`. */
export const wireBlocks = (blocks: readonly PromptBlock[]): object[] =>
  blocks.map((block) => (block.type === 'audio' ? { ...block, uri: undefined } : block))

/** The answer to a request that comes too late to be put to anyone. */
export const refuse = ({ method, answer }: IncomingRequest): void =>
  answer({ result: method === 'elicitation/create' ? QUESTION_CANCELLED : PERMISSION_CANCELLED })

/** The state of one open session. Its methods run in the order of the wire; `handle.ts` puts Effect around them. */
export class WireSession {
  readonly host: SessionHost
  readonly sessionId: string
  readonly cwd: string
  /** Where `fs/*` may reach. */
  readonly folders: readonly string[]
  readonly controls: Controls
  readonly translator: Translator
  /** The first key that was bound to the session. */
  sessionKey: string | undefined
  /** Removes all of the session's bindings, when there is a store. */
  unbind: (() => Promise<unknown>) | undefined
  /** Takes the updates in place of the transcript while the agent replays its history. */
  replay: ((update: Json, bytes: number) => void) | undefined
  /** The system prompt, for an agent that can only take it ahead of the first prompt. */
  preamble: string | undefined
  turn: Turn | undefined
  /** Set from the moment that closing begins. */
  closed = false
  readonly #setup: SessionSetup
  readonly #idle: IdleParts
  /** Each with the sub-agent that made it, if one did. */
  readonly #requests = new Map<{ drop(): void }, string | undefined>()
  #idleTextTimer: NodeJS.Timeout | undefined
  /** From a cancel until the next prompt, nothing that the agent asks for is allowed. */
  #stopped = false
  #closing: Promise<void> | undefined

  constructor(host: SessionHost, setup: SessionSetup) {
    this.host = host
    this.sessionId = setup.sessionId
    this.cwd = setup.cwd
    this.folders = [setup.cwd, ...(setup.additionalDirectories ?? [])]
    this.#setup = setup
    this.#idle = new IdleParts(setup.onParts)
    this.#stopped = host.unsettled.has(setup.sessionId)
    this.controls = new Controls(host.profile)
    this.translator = new Translator(host.profile.dialect, setup.cwd, (part) => this.#emit(part))
  }

  /** Whether a request of the agent's waits for its answer. */
  get asking(): boolean {
    return this.#requests.size > 0
  }

  get closedError(): SessionClosed {
    return new SessionClosed({ sessionId: this.sessionId, message: 'The session is closed.' })
  }

  /** `subagent` is the id of the child session that the update came on, if it did. */
  receive(received: Json, bytes: number, subagent?: string): void {
    const { rewrite } = this.host.profile.dialect
    const update = rewrite ? rewrite(received) : received
    if (!update) return
    if (isControlsUpdate(update)) {
      if (subagent !== undefined) return
      this.translator.observe(update)
      this.announce(this.controls.apply(update))
    } else if (this.replay) {
      if (subagent === undefined) this.replay(update, bytes)
    } else if (this.turn || this.#idle.admits(bytes)) {
      if (subagent === undefined) this.translator.apply(update)
      else this.translator.applyFromSubagent(subagent, update)
      if (!this.turn && this.translator.hasOpenText) this.#endIdleTextLater()
    }
    this.turn?.queue.weigh(bytes)
  }

  /** Tells the caller of a change to the controls. */
  announce(changed: SessionControls | undefined): void {
    if (!changed) return
    callListener(this.#setup.onControls, this.controls.current, this.controls.looseMode)
    if (this.turn?.withControls) this.turn.push({ type: 'update', update: { kind: 'controls', controls: changed } })
  }

  warn(title: string): void {
    this.translator.show({ kind: 'notice', severity: 'warning', title })
  }

  /** Puts a permission request or a question to the caller, once the caller has the parts that led up to it. */
  ask(request: IncomingRequest, subagent?: string): void {
    if (this.#stopped || this.closed || this.replay) return refuse(request)
    const { options, profile, context } = this.host
    const { onPermission = options.onPermission, onQuestion = options.onQuestion } = this.#setup
    const settled = (): void => void this.#requests.delete(open)
    const { toolCall, options: offered } = request.params
    const open =
      request.method === 'elicitation/create'
        ? new OpenRequest(request, askQuestion(this, request.params, onQuestion), settled)
        : new OpenRequest(
            request,
            askPermission(
              this,
              this.translator.calls.ask(object(toolCall), subagent),
              offered,
              profile.dialect,
              onPermission,
            ),
            settled,
          )
    this.#requests.set(open, subagent)
    if (this.turn) this.turn.queue.afterTaken(() => open.start(context))
    else setImmediate(() => open.start(context))
  }

  startTurn(blocks: readonly PromptBlock[], withControls: boolean): Turn {
    clearTimeout(this.#idleTextTimer)
    this.translator.endText()
    const earlier = this.#idle.take()
    const turn = (this.turn = new Turn(this.host.link, withControls))
    this.#stopped = false
    for (const part of earlier) turn.push(part)
    this.translator.startTurn(earlier)

    const sent = wireBlocks(blocks)
    const prompt = this.preamble === undefined ? sent : [{ type: 'text', text: this.preamble }, ...sent]
    this.host.link.send('session/prompt', { sessionId: this.sessionId, prompt }, (outcome) => {
      if (this.turn === turn) this.#answerTurn(turn, outcome)
      else this.host.unsettled.delete(this.sessionId)
    })
    return turn
  }

  /** Asks the agent to end the running turn. Resolves to the error when it does not in time, and changes nothing else. */
  async tryCancel(): Promise<CancelUnsettled | undefined> {
    const { turn, sessionId } = this
    if (!turn) return undefined
    this.sendCancel()
    const { name, limits } = this.host.link
    const timeoutMs = limits.cancelTimeoutMs
    if (await within(timeoutMs, turn.ended)) return undefined
    const message = `${name} did not stop within ${timeoutMs / 1000} s, and may still be running.`
    return new CancelUnsettled({ sessionId, timeoutMs, message })
  }

  /** Ends the running turn, whether or not the agent does. */
  cancel(meta?: object): Promise<CancelUnsettled | undefined> {
    if (!this.turn) return Promise.resolve(undefined)
    this.sendCancel(meta)
    return (this.turn.cancelled ??= this.tryCancel().then((unsettled) => unsettled && this.#giveUp(unsettled)))
  }

  sendCancel(meta?: object): void {
    if (!this.turn || this.turn.cancelling) return
    this.turn.cancelling = this.#stopped = true
    this.translator.cancelling = true
    this.turn.queue.makeRoomForCancel()
    this.host.link.peer.notify('session/cancel', { sessionId: this.sessionId, _meta: meta })
    this.#dropRequests()
  }

  /** False when the sub-agent is not at work, or does not take a cancel. */
  cancelSubagent(sessionId: string): boolean {
    if (!this.translator.canCancel(sessionId)) return false
    this.host.link.peer.notify('session/cancel', { sessionId })
    for (const [request, subagent] of this.#requests) if (subagent === sessionId) request.drop()
    return true
  }

  /** Lets a turn go on as it was before a cancel that the agent ignored. */
  resumeTurn(): void {
    if (!this.turn || this.turn.cancelled) return
    this.turn.cancelling = this.#stopped = this.translator.cancelling = false
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close())
  }

  /** Tells the agent that the session is over, if it can be told. Resolves when it has answered. */
  sendClose(): Promise<unknown> {
    const { features, link } = this.host
    if (!features.closeSession) return Promise.resolve()
    return new Promise((resolve) => link.send('session/close', { sessionId: this.sessionId }, resolve))
  }

  /** Ends the session on this side. A running turn fails with `failure`. */
  dispose(failure?: PromptError): void {
    this.closed = true
    this.#closing ??= Promise.resolve()
    this.#setup.forget()
    clearTimeout(this.#idleTextTimer)
    this.#dropRequests()
    this.translator.close()
    this.#endTurn(failure ?? this.closedError)
    this.#idle.flush()
  }

  async #close(): Promise<void> {
    this.closed = true
    if (await this.cancel()) return
    await within(this.host.link.limits.cancelTimeoutMs, this.sendClose())
    this.dispose()
  }

  async #giveUp(error: CancelUnsettled): Promise<CancelUnsettled> {
    const { link, options, unsettled } = this.host
    this.closed = true
    if (!options.keepUnsettledBinding) await this.unbind?.()
    if (this.turn) unsettled.add(this.sessionId)
    this.dispose(error)
    if (options.unsettledCancel === 'session') void this.sendClose()
    else void link.end('cancel-unsettled', `${link.name} ignored a cancel, and was stopped.`)
    return error
  }

  #answerTurn(turn: Turn, outcome: Outcome): void {
    this.#dropRequests()
    if ('result' in outcome) {
      this.preamble = undefined
      this.translator.finishTurn(outcome.result)
      return this.#endTurn()
    }
    // Agents answer a cancelled prompt with whatever error the cancel caused inside them.
    const { error } = outcome
    if (error._tag === 'AcpRequestFailed' && (turn.cancelling || error.code === ErrorCode.cancelled)) {
      return this.#answerTurn(turn, { result: { stopReason: 'cancelled' } })
    }
    this.translator.breakTurn(error.message)
    this.#endTurn(error)
  }

  #endTurn(failure?: PromptError): void {
    this.turn?.end(failure)
    this.turn = undefined
  }

  #emit(part: AgentPart): void {
    if (this.turn) this.turn.push(part)
    else this.#idle.push(part)
  }

  #dropRequests(): void {
    for (const request of this.#requests.keys()) request.drop()
  }

  #endIdleTextLater(): void {
    clearTimeout(this.#idleTextTimer)
    this.#idleTextTimer = setTimeout(() => this.translator.endText(), IDLE_TEXT_MS).unref()
  }
}
