import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { type AddressInfo, connect, createServer, type ListenOptions, type Server, type Socket } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { Effect, type Scope } from 'effect'
import { messageOf, WeftError } from '../../../common/errors.ts'
import type { Variables } from '../plan.ts'
import { onPipes, Processes } from '../processes.ts'
import type { PrivateNetwork } from './boundary.ts'
import { type Address, createProxy, type HostJudge, splice } from './proxy.ts'
import { listeningPorts, tcpSockets } from './sockets.ts'

/** Inside the network. It is below the range of ports that the system hands out, and no well-known program uses it. */
const PROXY_PORT = 31_287
const LOOK_FOR_SERVERS_MS = 400
const LIST_ANYWAY_MS = 5000
const RELAY_START_MS = 10_000

/** Keeps the namespaces alive, and starts a relay for each line of its input. All inside ends when that input does. */
const HOLDER = [
  ['--unshare-user', '--unshare-net', '--unshare-pid', '--unshare-ipc', '--die-with-parent'],
  ['--cap-drop', 'ALL', '--cap-add', 'CAP_NET_BIND_SERVICE', '--dev-bind', '/', '/', '--proc', '/proc'],
  ['--info-fd', '1', '/bin/sh', '-c', 'while read -r from to; do socat -t 60 "$from" "$to" 2>/dev/null & done'],
].flat()

export interface Network {
  readonly entry: PrivateNetwork
  /** Makes exactly these loopback addresses of the machine reachable from inside. */
  forward(addresses: readonly Address[]): Effect.Effect<void, WeftError>
  /** By the port of a server inside: the loopback port on which the machine reaches it. */
  readonly servers: ReadonlyMap<number, number>
}

const attempt = <A>(work: () => Promise<A>): Effect.Effect<A, WeftError> =>
  Effect.tryPromise({
    try: work,
    catch: (error) => new WeftError({ message: `The sandbox's network did not start. ${messageOf(error)}` }),
  })

async function until(isDone: () => boolean): Promise<void> {
  for (const deadline = performance.now() + RELAY_START_MS; !isDone(); await sleep(1))
    if (performance.now() > deadline) throw new Error('socat did not begin to listen.')
}

/** Starts a server. The result closes it with its connections, which closing a server does not. */
async function listen(server: Server, options: ListenOptions): Promise<() => void> {
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => {
    sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)))
  })
  await once(server.listen(options), 'listening')
  return () => {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
}

const portOf = (server: Server): number => (server.address() as AddressInfo).port

const startHolder = Effect.fnUntraced(function* () {
  const plan = { purpose: 'tool', name: 'sandbox', command: 'bwrap', args: HOLDER, cwd: '/' } as const
  // Detached, so that a Ctrl+C in the terminal cancels the turn and leaves the network to the agent.
  const start = yield* (yield* Processes).prepare({ ...plan, env: { PATH: process.env.PATH ?? '' } }, (prepared) =>
    onPipes({ ...prepared, purpose: 'command' }),
  )
  const child = start()
  child.stdin.on('error', () => {})
  const exited = once(child, 'exit').catch(() => {})
  yield* Effect.addFinalizer(() => Effect.promise(() => (child.stdin.end(), exited)))
  const pid = yield* attempt(async () => {
    let info = ''
    for await (const chunk of child.stdout.iterator({ destroyOnReturn: false })) {
      const found = /"child-pid": (\d+)\D/.exec((info += String(chunk)))
      if (found) return Number(found[1])
    }
    throw new Error(await text(child.stderr))
  })
  return { pid, relay: (from: string, to: string) => void child.stdin.write(`${from} ${to}\n`) }
})

const openOnLinux = Effect.fnUntraced(function* (proxy: Server) {
  // Always in /tmp, of which every confined process has its own, and short enough for a socket's address.
  const folder = mkdtempSync('/tmp/weft-net-')
  const outbound = new Map<number, () => void>()
  const inbound = new Map<number, Promise<() => void>>()
  const servers = new Map<number, number>()
  const relayed = new Set<number>()
  yield* Effect.addFinalizer(() =>
    Effect.promise(async () => {
      for (const close of [...outbound.values(), ...(await Promise.all(inbound.values()))]) close()
      rmSync(folder, { recursive: true, force: true })
    }),
  )
  const holder = yield* startHolder()

  /** Until the first ports have been forwarded nothing runs inside, so every socket there is a relay's. */
  let isEmpty = true

  /** Has a port inside the network lead to `server`, which is outside. */
  async function forwardOut(port: number, server: Server): Promise<void> {
    const path = join(folder, `out-${port}`)
    outbound.set(port, await listen(server, { path }))
    if (relayed.has(port)) return
    relayed.add(port)
    holder.relay(`TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512`, `UNIX-CONNECT:${path}`)
    await until(() => (isEmpty ? tcpSockets(holder.pid) >= relayed.size : listeningPorts(holder.pid).has(port)))
  }

  /** Offers a server on its own port of the machine's loopback, or on any other if that is taken. */
  async function expose(port: number, version: 4 | 6): Promise<() => void> {
    const path = join(folder, `in-${port}-${version}`)
    const isRelayed = (): boolean =>
      new RegExp(` 00010000 .*${path}$`, 'm').test(readFileSync(`/proc/${holder.pid}/net/unix`, 'utf8'))
    let ready: Promise<void> | undefined
    const startRelay = async (): Promise<void> => {
      const target = version === 4 ? `TCP4:127.0.0.1:${port}` : `TCP6:[::1]:${port}`
      if (!isRelayed()) holder.relay(`UNIX-LISTEN:${path},fork,backlog=512`, `${target},nodelay`)
      await until(isRelayed)
    }
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      ;(ready ??= startRelay()).then(
        () => splice(client, connect({ path, allowHalfOpen: true })),
        () => client.destroy(),
      )
    })
    const close = await listen(server, { host: '127.0.0.1', port }).catch(() =>
      listen(server, { host: '127.0.0.1', port: 0 }),
    )
    servers.set(port, portOf(server))
    return () => (servers.delete(port), close())
  }

  let seen = { count: 0, at: 0 }
  function followServers(): void {
    // One socket may close as another opens, so the count alone is not trusted for long.
    const count = tcpSockets(holder.pid)
    if (count === seen.count && performance.now() - seen.at < LIST_ANYWAY_MS) return
    seen = { count, at: performance.now() }
    const ports = listeningPorts(holder.pid)
    for (const [port, version] of ports) {
      if (relayed.has(port) || inbound.has(port)) continue
      inbound.set(
        port,
        expose(port, version).catch(() => () => {}),
      )
    }
    for (const [port, exposed] of inbound) {
      if (!ports.has(port) && inbound.delete(port)) void exposed.then((close) => close())
    }
  }

  yield* attempt(() => forwardOut(PROXY_PORT, proxy))
  const timer = setInterval(followServers, LOOK_FOR_SERVERS_MS).unref()
  yield* Effect.addFinalizer(() => Effect.sync(() => clearInterval(timer)))

  const forward: Network['forward'] = (addresses) =>
    attempt(async () => {
      const wanted = new Map(addresses.map((address) => [address.port, address]))
      for (const [port, close] of outbound)
        if (port !== PROXY_PORT && !wanted.has(port) && outbound.delete(port)) close()
      const added = [...wanted.values()].filter(({ port }) => !outbound.has(port))
      const serverFor = (address: Address): Server =>
        createServer({ allowHalfOpen: true }, (client) =>
          splice(client, connect({ ...address, allowHalfOpen: true, noDelay: true })),
        )
      await Promise.all(added.map((address) => forwardOut(address.port, serverFor(address))))
      isEmpty = false
    })

  return { entry: { proxyPort: PROXY_PORT, holder: holder.pid }, forward, servers }
})

/** Opens a private network for as long as the scope. On macOS it shares the machine's loopback. */
export const openNetwork = Effect.fnUntraced(function* (
  judge: HostJudge,
  env: Variables,
): Effect.fn.Return<Network, WeftError, Scope.Scope> {
  const proxy = createProxy(judge, env)
  if (process.platform === 'linux') return yield* openOnLinux(proxy)
  yield* Effect.acquireRelease(
    attempt(() => listen(proxy, { host: '127.0.0.1', port: 0 })),
    (close) => Effect.sync(close),
  )
  return { entry: { proxyPort: portOf(proxy) }, forward: () => Effect.void, servers: new Map() }
})
