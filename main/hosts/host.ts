import { Context, Effect, Stream } from 'effect'
import type { HostInfo, HostRequest } from '../../common/contract/host.ts'

/** What only a native window can do. The default is the browser host's. */
export const Host = Context.Reference<{
  readonly kind: HostInfo['kind']
  readonly pickFolder: Effect.Effect<string | null>
  readonly connect: (host: string) => Effect.Effect<void>
  readonly focus: Effect.Effect<void>
  readonly requests: Stream.Stream<HostRequest>
}>('weft/Host', {
  defaultValue: () => ({
    kind: 'browser',
    pickFolder: Effect.succeed(null),
    connect: () => Effect.void,
    focus: Effect.void,
    requests: Stream.never,
  }),
})
