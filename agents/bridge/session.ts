import { isDeepStrictEqual } from 'node:util'
import * as acp from '@agentclientprotocol/sdk'
import type { Agent } from '@strands-agents/sdk'
import { type Describer, describerFor } from './call-description.ts'
import { Commands } from './commands.ts'
import type { McpProgram, SessionConfig, SessionHandle } from './config.ts'
import { titleOf, toStrandsBlocks, toStrandsPrompt } from './content.ts'
import { Context } from './context.ts'
import { Controls } from './controls.ts'
import { STOPPED_BY_USER } from './early-end.ts'
import { Gate } from './gate.ts'
import { McpServers } from './mcp/servers.ts'
import { keepUnfinishedAnswers } from './model-calls.ts'
import type { Peer } from './peer.ts'
import { SnapshotStore } from './snapshot-store.ts'
import type { SteeringResponse } from './steering.ts'
import { findStored, type StoredSession, tryWrite } from './store.ts'
import { assertSubAgentsAreSeen } from './sub-agents.ts'
import { Transcript, updatesFrom } from './transcript.ts'
import { Turn } from './turn.ts'

const GO_ON = '[The user has sent the last request again. Go on with it from where it broke off.]'

/** A session with an agent in this process. */
export class LiveSession {
  record: StoredSession
  readonly controls: Controls
  agent!: Agent
  readonly #config: SessionConfig
  readonly #gate: Gate
  readonly #commands = new Commands()
  readonly #mcp = new McpServers()
  readonly #describe: Describer
  readonly #callIds = new Set<string>()
  readonly #closed = new AbortController()
  #context!: Context
  #transcript!: Transcript
  /** Stands in for the config's store, where there is none. */
  #recordStore?: SnapshotStore
  #running?: { turn: Turn; ended: Promise<unknown> }
  #saved = Promise.resolve(true)
  #removeMiddleware?: () => void
  /** The last prompt, if it failed after the model had begun on it. The context still holds it. */
  #halfAnswered?: acp.ContentBlock[]

  private constructor(config: SessionConfig, record: StoredSession) {
    this.#config = config
    this.record = record
    this.controls = new Controls(config, record.choices)
    this.#gate = new Gate(config.permissions, () => this.controls.mode)
    this.#describe = describerFor(record.cwd, config.toolKinds, (name) => this.#mcp.originOf(name))
  }

  /** `previous` is the same session as it was live until now. It has what no store has kept. */
  static async open(
    config: SessionConfig,
    record: StoredSession,
    params: acp.NewSessionRequest,
    previous?: LiveSession,
  ): Promise<LiveSession> {
    const session = new LiveSession(config, record)
    const agent = (session.agent = await config.agentFactory(record.sessionId, params, session.#handle()))
    await assertSubAgentsAreSeen(agent)
    // A SessionManager restores the conversation here, not in the constructor.
    await agent.initialize()
    const snapshots = SnapshotStore.of(agent)
    session.#recordStore = config.sessionStore ? undefined : snapshots
    const kept = previous ? undefined : await session.#recordStore?.record()
    if (kept?.sessionId === record.sessionId) {
      session.record = { ...kept, cwd: record.cwd }
      session.controls.choices = kept.choices ?? {}
    }
    session.#transcript = previous
      ? previous.#transcript
      : new Transcript(record.sessionId, config.sessionStore?.transcript ?? snapshots)
    session.#context = new Context(agent, record.sessionId, config.sessionStore?.context)
    await session.#context.restore(previous?.agent.messages)
    await session.#transcript.startWith(() => updatesFrom(agent.messages, session.#describe))
    session.#removeMiddleware = keepUnfinishedAnswers(agent)
    const { startMcpServer } = config
    const start = startMcpServer && ((program: McpProgram) => startMcpServer(program, params, session.#closed.signal))
    session.#mcp.connect(params.mcpServers, { cwd: params.cwd, start }, agent)
    return session
  }

  /** Sends what a client can take only after the response that names the session. */
  greet(peer: Peer): void {
    setImmediate(() => void this.#commands.announce((update) => peer.send(update)).catch(console.error))
  }

  replay(): AsyncIterable<acp.SessionUpdate> {
    return this.#transcript.read()
  }

  async choose(id: string, value: string): Promise<acp.SessionConfigOption[]> {
    this.controls.choose(id, value)
    await this.save()
    return this.controls.state.configOptions
  }

  async save(changes: Partial<StoredSession> = {}): Promise<void> {
    // Like a SessionManager, this leaves no trace of a session that was never used.
    const store = this.#config.sessionStore ?? (this.agent.messages.length > 0 ? this.#recordStore : undefined)
    // Left alone, an older record would undo what another process has stored since.
    if (!this.#running) await this.#catchUp()
    const hasSessionManager = this.agent.sessionManager !== undefined
    const record = (this.record = { ...this.record, ...changes, choices: this.controls.choices, hasSessionManager })
    await (this.#saved = this.#saved.then(() => tryWrite(record.sessionId, () => store?.save(record))))
  }

  async prompt(prompt: acp.ContentBlock[], peer: Peer, signal: AbortSignal): Promise<acp.PromptResponse> {
    const previous = this.#running
    if (previous && !previous.turn.signal.aborted) {
      throw acp.RequestError.invalidRequest(undefined, 'this session is still answering another prompt')
    }
    // A prompt that no model could take is refused before it leaves a trace.
    toStrandsBlocks(prompt)
    const turn = new Turn({
      peer,
      signal,
      agent: this.agent,
      context: this.#context,
      gate: this.#gate,
      describe: this.#describe,
      transcript: this.#transcript,
      callIds: this.#callIds,
      cost: () => this.record.cost,
    })
    const response = (previous?.ended ?? Promise.resolve()).then(() => this.#run(turn, prompt))
    const ended = Promise.allSettled([response])
    this.#running = { turn, ended }
    await ended
    if (this.#running.turn === turn) this.#running = undefined
    return response
  }

  steer(prompt: acp.ContentBlock[]): SteeringResponse {
    const isTaken = this.#running?.turn.steer(toStrandsBlocks(prompt))
    return isTaken ? { outcome: 'injected' } : { outcome: 'promptRequired', reason: 'noRunningTurn' }
  }

  cancel(isByUser = true): void {
    this.#running?.turn.abort(isByUser ? STOPPED_BY_USER : undefined)
  }

  async stopTurn(): Promise<void> {
    this.cancel(false)
    await this.#running?.ended
  }

  async close(): Promise<void> {
    await this.stopTurn()
    this.#closed.abort()
    this.#removeMiddleware?.()
    await Promise.all([this.#mcp.disconnect(), this.#saved])
  }

  async #run(turn: Turn, prompt: acp.ContentBlock[]): Promise<acp.PromptResponse> {
    const optionsBefore = JSON.stringify(this.controls.state)
    await this.#begin(turn, prompt)
    const isRetry = isDeepStrictEqual(prompt, this.#halfAnswered)
    if (!isRetry) this.#halfAnswered = undefined
    try {
      const response = await turn.run(async () => {
        if (isRetry) return GO_ON
        const expanded = await this.#commands.expand(prompt, (update) => turn.send(update), turn.signal)
        return expanded && toStrandsPrompt(expanded)
      })
      this.#halfAnswered = undefined
      return response
    } catch (error) {
      if (turn.hasAnswer) this.#halfAnswered = prompt
      throw error
    } finally {
      const { state } = this.controls
      if (JSON.stringify(state) !== optionsBefore)
        turn.send({ sessionUpdate: 'config_option_update', configOptions: state.configOptions })
      await this.#transcript.flush()
      await this.save({ updatedAt: new Date().toISOString() })
    }
  }

  async #begin(turn: Turn, prompt: acp.ContentBlock[]): Promise<void> {
    await this.#catchUp()
    const title = this.record.title ?? titleOf(prompt)
    if (title && !this.record.title) turn.send({ sessionUpdate: 'session_info_update', title })
    this.record = { ...this.record, title, updatedAt: new Date().toISOString() }
    // Such a store keeps a turn as it goes, so its record must be right even if the turn never ends.
    if (this.#config.sessionStore?.transcript) await this.save()
    await this.#transcript.addPrompt(prompt)
    for (const notice of await this.#mcp.beforePrompt(turn.signal)) turn.send({ sessionUpdate: 'notice', ...notice })
  }

  /** Processes can share a store, and another may have added turns since this one last did. */
  async #catchUp(): Promise<void> {
    const store = this.#config.sessionStore
    if (!store?.context) return
    const stored = await findStored(store, this.record.sessionId)
    if (!stored?.updatedAt || stored.updatedAt <= (this.record.updatedAt ?? '')) return
    this.record = { ...stored, cwd: this.record.cwd }
    this.#halfAnswered = undefined
    await this.#context.restore()
  }

  #handle(): SessionHandle {
    return {
      closed: this.#closed.signal,
      option: (id) => this.controls.value(id),
      update: (update) => this.#running?.turn.send(update),
      setRawOutput: (toolUseId, rawOutput) => this.#running?.turn.calls.setRawOutput(toolUseId, rawOutput),
      askAgain: (toolUseId, change) =>
        this.#running?.turn.calls.askAgain(toolUseId, change) ?? Promise.reject(new Error('No turn is running.')),
      permissionMeta: (toolUseId) => this.#running?.turn.calls.permissionMeta(toolUseId),
      askUser: async (form) => this.#running?.turn.askUser(form),
      addCost: (amount) => void (this.record = { ...this.record, cost: (this.record.cost ?? 0) + amount }),
      offerCommands: (list) => void (this.#commands.list = list),
    }
  }
}
