import * as acp from '@agentclientprotocol/sdk'
import { fieldsOf } from './call-description.ts'
import type { AcpBridgeConfig, BridgeSource, DeferredConfig } from './config.ts'
import { toRequestError } from './errors.ts'
import { Handshake } from './handshake.ts'
import { Peer } from './peer.ts'
import { SessionRegistry } from './registry.ts'
import type { Sessions } from './sessions.ts'
import { parseSteering, STEERING_METHOD } from './steering.ts'

export const configOf = (source: BridgeSource): AcpBridgeConfig | DeferredConfig =>
  typeof source === 'function' ? { agentFactory: source } : source

interface Request<Params> {
  readonly params: Params
  readonly signal: AbortSignal
  peer(this: void, sessionId: string): Peer
}

/** Builds the ACP v1 agent, for any transport. All of its connections share the same sessions. */
export function createAgentApp(source: BridgeSource): acp.AgentApp {
  const config = configOf(source)
  const registry = config.sessions ?? new SessionRegistry()
  const store = 'load' in config ? undefined : config.sessionStore
  const handshake = new Handshake(config, !store || store.delete !== undefined)
  let loaded: Promise<Sessions> | undefined

  // Strands takes longer to load than all the rest, and `initialize` does not need it.
  async function load(request: acp.InitializeRequest): Promise<Sessions> {
    const [{ Sessions }, sessionConfig] = await Promise.all([
      import('./sessions.ts'),
      'load' in config ? config.load(request) : config,
    ])
    return new Sessions(sessionConfig, registry)
  }

  /** Requests and cancels wait in the same way here, so a cancel cannot overtake its prompt. */
  const handle =
    <Params, Result>(handler: (sessions: Sessions, request: Request<Params>) => acp.MaybePromise<Result>) =>
    async ({ client, params, signal }: acp.AgentHandlerContext<Params>): Promise<Result> => {
      try {
        const request = await handshake.admit(client)
        const sessions = await (loaded ??= load(request))
        const peer = (sessionId: string): Peer => new Peer(client, request.clientCapabilities ?? {}, sessionId)
        return await handler(sessions, { params, signal, peer })
      } catch (error) {
        throw toRequestError(error)
      }
    }

  return acp
    .agent({ name: config.agentInfo?.name })
    .onRequest('initialize', ({ client, params }) => handshake.initialize(client, params))
    .onRequest('authenticate', ({ client, params }) => handshake.authenticate(client, params))
    .onRequest(
      'session/new',
      handle(async (sessions, { params, peer }) => {
        const response = await sessions.create(params)
        sessions.live(response.sessionId).greet(peer(response.sessionId))
        return response
      }),
    )
    .onRequest(
      'session/load',
      handle((sessions, { params, peer }) => sessions.load(params, peer(params.sessionId))),
    )
    .onRequest(
      'session/resume',
      handle((sessions, { params, peer }) => sessions.resume(params, peer(params.sessionId))),
    )
    .onRequest(
      'session/list',
      handle((sessions, { params }) => sessions.list(params)),
    )
    .onRequest(
      'session/close',
      handle((sessions, { params }) => sessions.close(params.sessionId)),
    )
    .onRequest(
      'session/delete',
      handle((sessions, { params }) => sessions.delete(params.sessionId)),
    )
    .onRequest(
      'session/set_title',
      handle((sessions, { params }) => sessions.setTitle(params.sessionId, params.title)),
    )
    .onRequest(
      'session/set_mode',
      handle(async (sessions, { params: { sessionId, modeId }, peer }) => {
        const configOptions = await sessions.live(sessionId).choose('mode', modeId)
        peer(sessionId).send({ sessionUpdate: 'config_option_update', configOptions })
      }),
    )
    .onRequest(
      'session/set_config_option',
      handle(async (sessions, { params: { sessionId, configId, value }, peer }) => {
        const configOptions = await sessions.live(sessionId).choose(configId, String(value))
        if (configId === 'mode')
          peer(sessionId).send({ sessionUpdate: 'current_mode_update', currentModeId: String(value) })
        return { configOptions }
      }),
    )
    .onRequest(
      'session/prompt',
      handle((sessions, { params: { sessionId, prompt }, peer, signal }) =>
        sessions.live(sessionId).prompt(prompt, peer(sessionId), signal),
      ),
    )
    .onRequest(
      STEERING_METHOD,
      parseSteering,
      handle((sessions, { params }) => sessions.live(params.sessionId).steer(params.prompt)),
    )
    .onNotification(
      'session/cancel',
      // Weft also cancels when it quits, and then says that the user did not ask for it.
      handle((_, { params }) => registry.get(params.sessionId)?.cancel(!fieldsOf(params._meta?.weft).interrupted)),
    )
}
