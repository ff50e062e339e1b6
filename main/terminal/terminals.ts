import { userInfo } from 'node:os'
import { Context, Effect, Exit, Layer, Queue, Scope, Semaphore, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { TerminalEvent, TerminalSize } from '../../common/terminal.ts'
import { type ProcessPlan, startOnPty, TerminalEnvironment, type Variables } from '../processes/index.ts'
import type { Screen } from './screen.ts'

/** The shell that the system's own terminal would start. On macOS that is a login shell. */
function shellOf(env: Variables): Pick<ProcessPlan, 'command' | 'args'> {
  if (process.platform === 'win32') return { command: 'powershell.exe', args: ['-NoLogo'] }
  return { command: env.SHELL || userInfo().shell || '/bin/sh', args: process.platform === 'darwin' ? ['-l'] : [] }
}

const make = Effect.gen(function* () {
  const environment = yield* TerminalEnvironment
  const context = yield* Effect.context<never>()
  const all = yield* Scope.fork(yield* Effect.scope, 'parallel')
  const oneAtATime = (yield* Semaphore.make(1)).withPermits(1)
  const terminals = new Map<string, { readonly screen: Screen; readonly scope: Scope.Closeable }>()

  const start = Effect.fnUntraced(function* (id: string, cwd: string, size: TerminalSize) {
    const screen = new (yield* Effect.promise(() => import('./screen.ts'))).Screen(size)
    // This is the user's own shell, so it has their keys and no boundary. Their own hook runs direnv.
    const env = yield* environment.withKeys()
    const scope = yield* Scope.fork(all)
    const pty = yield* startOnPty({ purpose: 'terminal', ...shellOf(env), cwd, env }, size, screen).pipe(
      Effect.provideContext(Context.add(context, Scope.Scope, scope)),
      Effect.onError(() => Scope.close(scope, Exit.void)),
    )
    screen.connect(pty)
    terminals.set(id, { screen, scope })
    return screen
  }, Effect.uninterruptible)

  const watch: Terminals['Service']['watch'] = ({ id, viewer, folder, ...size }) =>
    Stream.callback<TerminalEvent, WeftError>(
      Effect.fnUntraced(function* (queue) {
        const screen = yield* Effect.suspend(() => {
          const known = terminals.get(id)
          return known ? Effect.succeed(known.screen) : start(id, folder, size)
        }).pipe(
          oneAtATime,
          Effect.tapError((error) => Queue.fail(queue, error)),
        )
        const leave = screen.watch(viewer, (event) => Queue.offerUnsafe(queue, event))
        yield* Effect.addFinalizer(() => Effect.sync(leave))
      }),
    )

  const close = Effect.fnUntraced(function* (id: string) {
    const terminal = yield* oneAtATime(Effect.sync(() => terminals.get(id)))
    terminals.delete(id)
    if (terminal) yield* Scope.close(terminal.scope, Exit.void)
  }, Effect.uninterruptible)

  return Terminals.of({ watch, close, screen: (id) => terminals.get(id)?.screen })
})

/** The user's terminals. Each lasts until it is closed or Weft quits, whether or not a window shows it. */
export class Terminals extends Context.Service<
  Terminals,
  {
    watch(request: Record<'id' | 'viewer' | 'folder', string> & TerminalSize): Stream.Stream<TerminalEvent, WeftError>
    screen(id: string): Screen | undefined
    close(id: string): Effect.Effect<void>
  }
>()('weft/Terminals') {
  static readonly layer = Layer.effect(Terminals, make)
}
