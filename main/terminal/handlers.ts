import { Effect, Layer, Stream } from 'effect'
import { TerminalContract } from '../../common/contract/terminal.ts'
import { presentFolder } from '../files/index.ts'
import { SessionStore } from '../history/index.ts'
import { makeRunningCommands } from './running-commands.ts'
import { Terminals } from './terminals.ts'

export const TerminalHandlers = TerminalContract.toLayer(
  Effect.gen(function* () {
    const sessions = yield* SessionStore
    const terminals = yield* Terminals
    const running = yield* makeRunningCommands
    return {
      'terminal.watch': Effect.fnUntraced(function* ({ sessionId, ...request }) {
        return terminals.watch({ ...request, folder: yield* Effect.flatMap(sessions.get(sessionId), presentFolder) })
      }, Stream.unwrap),
      'terminal.drawn': ({ id, viewer, characters }) =>
        Effect.sync(() => terminals.screen(id)?.drawn(viewer, characters)),
      'terminal.type': ({ id, text }) => Effect.sync(() => terminals.screen(id)?.type(text)),
      'terminal.resize': ({ id, ...size }) => Effect.sync(() => terminals.screen(id)?.resize(size)),
      'terminal.close': ({ id }) => terminals.close(id),
      'running.watch': () => running.changes,
      'running.stop': ({ pid }) => running.stop(pid),
    }
  }),
).pipe(Layer.provide(Terminals.layer))
