import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Effect, Fiber, type Scope, Stream } from 'effect'
import { onTestFinished, test, vi } from 'vitest'
import {
  type AcpSessionHandle,
  connectAgent,
  type ConnectAgentOptions,
  MemorySessionBindingStoreLive,
  type Provider,
  type SessionBindingStore,
} from '../../../main/kit/index.ts'
import { blocks, drain, textOf, turn } from '../../support/kit.ts'
import { type Flags, script, scriptedAgent, type Step } from '../../support/scripted-agent.ts'

export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'weft-kit-')))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }))
  return dir
}

/** A test written as an Effect, with a scope, a binding store and a scratch folder of its own. */
export function it(
  name: string,
  body: (dir: string) => Generator<Effect.Effect<any, any, Scope.Scope | SessionBindingStore>>,
) {
  test(name, () => {
    const dir = scratch()
    return Effect.gen(() => body(dir)).pipe(
      Effect.scoped,
      Effect.provide(MemorySessionBindingStoreLive),
      Effect.runPromise,
    )
  })
}

type Options = Partial<ConnectAgentOptions> & { provider?: Partial<Provider> }

export const optionsFor = (
  dir: string,
  flags: Flags = {},
  { provider, ...options }: Options = {},
): ConnectAgentOptions => ({
  cwd: dir,
  env: { PATH: process.env.PATH },
  providers: [
    {
      agent: 'scripted',
      ...scriptedAgent({ log: join(dir, 'log'), store: join(dir, 'store'), ...flags }),
      ...provider,
    },
  ],
  ...options,
})

export const connect = (dir: string, flags?: Flags, options?: Options) =>
  connectAgent(options?.provider?.agent ?? 'scripted', optionsFor(dir, flags, options))

export const open = (dir: string, flags?: Flags, options?: Options) =>
  Effect.flatMap(connect(dir, flags, options), (connection) =>
    Effect.map(connection.newSession(), (session) => ({ connection, session })),
  )

export const run = (session: AcpSessionHandle, ...steps: Step[]) => turn(session, script(...steps))
export const attempt = (session: AcpSessionHandle, ...steps: Step[]) =>
  drain(session.promptParts(blocks(script(...steps))))

export const report = (session: AcpSessionHandle, about: Extract<Step, { report: string }>['report']) =>
  Effect.map(run(session, { report: about }), (parts) => JSON.parse(textOf(parts)))

export const until = (check: () => unknown) =>
  Effect.promise(() => vi.waitUntil(check, { timeout: 30_000, interval: 5 }))

/** Starts a turn, and goes on once the agent has said something. `result` waits for the rest. */
export const begin = Effect.fnUntraced(function* (session: AcpSessionHandle, ...steps: Step[]) {
  let spoke = false
  const stream = Stream.tap(session.promptParts(blocks(script(...steps))), ({ type }) =>
    Effect.sync(() => (spoke ||= type === 'text-delta')),
  )
  const fiber = yield* Effect.forkScoped(drain(stream))
  yield* until(() => spoke)
  return { fiber, result: Fiber.join(fiber) }
})

/** The messages that the agent has received. */
export function received(dir: string): any[] {
  const log = join(dir, 'log')
  return existsSync(log)
    ? readFileSync(log, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : []
}

export const methods = (dir: string) => received(dir).flatMap(({ method }) => method ?? [])
