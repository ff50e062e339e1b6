import { Context, Effect, Layer, Queue, Semaphore, Stream } from 'effect'
import { messageOf, WeftError } from '../../../common/errors.ts'
import type { McpServerConfig } from '../../kit/index.ts'
import { Secrets, SettingsFile } from '../../settings/index.ts'
import type { Login } from './oauth.ts'
import type { Relay } from './relay.ts'

const secretName = (server: string): string => `mcp:${server}`

function explain(server: string, error: unknown): WeftError {
  const said = messageOf(error instanceof Error && error.cause ? error.cause : error)
  const advice = /registration|HTTP 40[45]/i.test(said)
    ? 'It offers no login that Weft can use. If it gives out tokens, put one in its headers.'
    : said.slice(0, 300)
  return new WeftError({ message: `The login to ${server} failed: ${advice}`, detail: said })
}

const make = Effect.gen(function* () {
  const secrets = yield* Secrets
  const settingsFile = yield* SettingsFile
  const run = Effect.runPromiseWith(yield* Effect.context())
  // A refresh token is often good for one use.
  const renewing = yield* Semaphore.make(1)
  const relays = new Map<string, Promise<Relay>>()
  yield* Effect.addFinalizer(() =>
    Effect.promise(() => Promise.allSettled([...relays.values()].map(async (relay) => (await relay).close()))),
  )

  /** A login does not follow a changed address. */
  const read = Effect.fnUntraced(function* (server: string, url: string | undefined) {
    const json = url && (yield* secrets.stored)[secretName(server)]
    const login = json ? (JSON.parse(json) as Login) : undefined
    for (const secret of [login?.tokens?.access_token, login?.tokens?.refresh_token]) secrets.redactor.add(secret)
    return login?.serverUrl === url ? login : undefined
  })

  const save = (server: string, login?: Login): Effect.Effect<void, WeftError> =>
    secrets.set(secretName(server), login?.tokens && JSON.stringify(login))

  const renew = Effect.fnUntraced(function* (server: string, url: string, refused: string) {
    const stored = yield* read(server, url)
    // Another request, or another Weft, may have renewed it already.
    if (stored?.tokens?.access_token !== refused) return stored
    const login = yield* Effect.tryPromise({
      try: async () => (await import('./oauth.ts')).refresh(stored),
      catch: (error) => explain(server, error),
    })
    yield* save(server, login)
    return login
  }, renewing.withPermits(1))

  const route = Effect.fnUntraced(function* (server: McpServerConfig) {
    if (!('url' in server) || !(yield* Effect.orElseSucceed(read(server.name, server.url), () => undefined)))
      return server
    const { name, url, type } = server
    const token = async (refused?: string): Promise<string | undefined> =>
      (await run(refused ? renew(name, url, refused) : read(name, url)))?.tokens?.access_token
    const key = JSON.stringify([name, url, type])
    const opening =
      relays.get(key) ?? import('./relay.ts').then(({ openRelay }) => openRelay({ url, isSse: type === 'sse', token }))
    relays.set(key, opening)
    const { origin, credential } = yield* Effect.promise(() => opening)
    const others = server.headers.filter((header) => header.name.toLowerCase() !== 'authorization')
    const headers = [...others, { name: 'Authorization', value: credential }]
    return { ...server, url: origin + new URL(url).pathname, headers }
  })

  const logIn = (server: string): Stream.Stream<string, WeftError> =>
    Stream.callback<string, WeftError>((pages) =>
      Effect.gen(function* () {
        const { url: serverUrl, type } = (yield* settingsFile.current).settings.mcpServers?.[server] ?? {}
        if (!serverUrl) return yield* new WeftError({ message: `There is no MCP server "${server}" with an address.` })
        const onPage = (page: string): void => void Queue.offerUnsafe(pages, page)
        const login = yield* Effect.tryPromise({
          try: async (signal) =>
            (await import('./oauth.ts')).logIn({ serverUrl, isSse: type === 'sse', signal, onPage }),
          catch: (error) => explain(server, error),
        })
        yield* save(server, login)
      }).pipe(Queue.into(pages)),
    )

  const loggedIn = Effect.gen(function* () {
    const servers = Object.entries((yield* settingsFile.current).settings.mcpServers ?? {})
    const found = yield* Effect.filter(servers, ([name, { url }]) => Effect.map(read(name, url), Boolean))
    return found.map(([name]) => name)
  })

  return McpLogins.of({ route, logIn, loggedIn, logOut: (server) => save(server) })
})

/** The user's OAuth logins to MCP servers. They are kept like the keys of models. */
export class McpLogins extends Context.Service<
  McpLogins,
  {
    /** The server as an agent should reach it: through a relay, if the user has logged in to it. */
    route(this: void, server: McpServerConfig): Effect.Effect<McpServerConfig>
    /** Gives the page to open in a browser, and ends once the user has logged in there. */
    logIn(server: string): Stream.Stream<string, WeftError>
    logOut(server: string): Effect.Effect<void, WeftError>
    readonly loggedIn: Effect.Effect<readonly string[], WeftError>
  }
>()('weft/McpLogins') {
  static readonly layer = Layer.effect(McpLogins, make)
}
