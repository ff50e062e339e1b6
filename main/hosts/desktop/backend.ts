import { Cause, Effect, Fiber, Queue, Stream } from 'effect'
import type { BrowserWindow } from 'electron'
import type { HostRequest } from '../../../common/contract/host.ts'
import { servicesIn } from '../../services.ts'
import { SessionRunners } from '../../sessions/index.ts'
import { Keychain, SettingsFile } from '../../settings/index.ts'
import { Host } from '../host.ts'
import { serveContract, type WindowLink } from '../rpc-server.ts'
import { systemKeychain } from './keychain.ts'
import { launchRemoteWindow } from './remote-window.ts'
import { stayAwake } from './stay-awake.ts'
import { applyTheme, bringToFront, pickFolder } from './window.ts'

/** The services, behind the promises and callbacks that Electron works with. */
export interface Backend {
  /** Rejects when the services cannot start. */
  readonly connected: Promise<(link: WindowLink) => void>
  request(request: HostRequest): void
  runningTurns(): number
  /** Ends every turn and agent, and closes the database. */
  stop(): Promise<void>
}

export function startBackend(dataFolder: string, window: BrowserWindow): Backend {
  const connected = Promise.withResolvers<(link: WindowLink) => void>()
  const requests = Effect.runSync(Queue.make<HostRequest>())
  let live: SessionRunners['Service'] | undefined

  const fiber = Effect.gen(function* () {
    live = yield* SessionRunners
    yield* (yield* SettingsFile).onChange(({ settings }) => applyTheme(settings.theme))
    yield* stayAwake
    connected.resolve(yield* serveContract)
    return yield* Effect.never
  }).pipe(
    Effect.scoped,
    Effect.provide(servicesIn(dataFolder)),
    Effect.provideService(Keychain, systemKeychain),
    Effect.provideService(Host, {
      kind: 'desktop',
      pickFolder: Effect.promise(() => pickFolder(window)),
      connect: (host) => Effect.sync(() => launchRemoteWindow(host)),
      focus: Effect.sync(() => bringToFront(window)),
      requests: Stream.fromQueue(requests),
    }),
    Effect.catchCause((cause) => Effect.sync(() => connected.reject(Cause.squash(cause)))),
    Effect.runFork,
  )

  return {
    connected: connected.promise,
    request: (request) => void Queue.offerUnsafe(requests, request),
    runningTurns: () => live?.all().filter(({ state }) => state.now.phase !== 'idle').length ?? 0,
    stop: () => Effect.runPromise(Fiber.interrupt(fiber)),
  }
}
