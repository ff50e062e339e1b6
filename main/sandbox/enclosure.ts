import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Effect, Equal, Queue, Semaphore, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { Reach, Refusal } from '../../common/sandbox.ts'
import type { ToolDetail } from '../../common/transcript/index.ts'
import { commandLine } from '../kit/index.ts'
import { SandboxPolicy } from '../policy/index.ts'
import { listSessionCommands, type Variables } from '../processes/index.ts'
import { accessTo, type Boundary, confine, holdAgent, isWithin } from '../processes/sandbox/index.ts'
import { writeFileAtomically } from '../storage/write-file.ts'
import { loginsOf } from './agent-state.ts'
import { type CellRequest, type Drawing, openCell } from './cell.ts'
import { type Call, callOf, OwnSecrets } from './own-secrets.ts'
import { onDisk } from './run-folder.ts'
import { isKeyFile } from './secrets.ts'

/** A changed file is looked at after this long, since it is empty when it appears. */
const SETTLE_MS = 5
const LOOK_AGAIN_MS = 250
const NAMED_AT_MOST = 5

/** The sandbox of one session's agent, for as long as the agent runs. */
export interface Enclosure {
  /** For an outside agent's process: its boundary, or else the variables that make its own sandbox hide things. */
  readonly process: { readonly boundary?: Boundary; readonly env?: Variables }
  /** For a bundled agent: the words to put before each command. They follow the rules as those change. */
  readonly commands: { readonly prefix: readonly string[]; readonly sandbox: { confines: boolean; temp?: string } }
  /** Call it before an allowed call runs. It gives false when the agent has to be restarted first. */
  admit(call: ToolDetail): Effect.Effect<boolean>
  /** Call it before a prompt is sent. It gives false when the agent has to be opened again first. */
  readonly confirm: Effect.Effect<boolean>
  readonly endTurn: Effect.Effect<void>
  /** Whether the agent would now be given another boundary. */
  readonly outdated: Effect.Effect<boolean, WeftError>
  /** By the port of a server inside: the loopback port on which the user reaches it. */
  readonly servers: ReadonlyMap<number, number>
  reach(): Reach
  refusalIn(output: string): Refusal | undefined
}

/** A session's agent has to be restarted, because it can reach what it no longer may. */
export interface Breach {
  readonly sessionId: string
  /** For the agent and the user. */
  readonly explanation: string
  /** Ends an outside agent, which is kept still until then. */
  readonly kill?: Effect.Effect<void>
}

interface Request extends Omit<CellRequest, 'mayRead' | 'onChange'> {
  /** Set when the agent's own sandbox does the hiding, because it cannot run inside another: what else to hide. */
  readonly byItself?: readonly string[]
  readonly onBreach: (breach: Breach) => void
}

const listed = (items: readonly string[]): string =>
  new Intl.ListFormat('en').format([
    ...items.slice(0, NAMED_AT_MOST).map((item) => `\`${item.slice(0, 120)}\``),
    ...(items.length > NAMED_AT_MOST ? [`${items.length - NAMED_AT_MOST} more`] : []),
  ])

/** What `now` protects and a process that was started with `then` can still reach. */
const exposed = (then: Drawing, now: Drawing): string[] =>
  [...now.guarded].flatMap(([path, file]) =>
    then.guarded.get(path) === file || then.hidden.some((each) => each !== path && isWithin(each, path)) ? [] : [path],
  )

/** What rules have opened since a process was started with `then`. */
const opened = (then: Drawing, now: Drawing): string[] => [
  ...then.hidden.filter((path) => !now.hidden.includes(path) && existsSync(path)),
  ...now.opened.filter((path) => !then.opened.includes(path)),
]

export const openEnclosure = Effect.fnUntraced(function* (request: Request) {
  const { session, site, level, occupant, temp, byItself, onBreach } = request
  const policy = yield* SandboxPolicy
  const isOutside = occupant.needs !== undefined
  const logins = occupant.needs ? loginsOf(occupant.needs) : []
  const openedAt = Date.now()
  const commandsSince = (time: number): Effect.Effect<string[]> =>
    Effect.promise(() =>
      listSessionCommands(new Map([[session.id, time]])).then((all) => all.map(({ command }) => command)),
    )

  const own = new OwnSecrets(site.folder)
  let call: Call | undefined
  let latest: Drawing | undefined
  const mayRead = (path: string): boolean =>
    logins.some((login) => isWithin(login, path)) || own.has(path, call, latest?.guarded.has(path) ?? true)

  const changes = yield* Queue.sliding<void>(1)
  const onChange = (): void => void Queue.offerUnsafe(changes, undefined)
  const cell = yield* openCell({ ...request, mayRead, onChange })
  // An agent can start in a sketch, since it gets no prompt until that has been confirmed.
  const first = (latest = yield* cell.sketch)
  const script = join(cell.run, 'enter')
  let written = ''
  /** The widest boundary that a process may still be running in. */
  let widest = first
  let firstTurnAt: number | undefined
  let breached = false

  const writeScript = Effect.fnUntraced(function* ({ boundary }: Drawing) {
    const folder = '\0folder'
    const words = (yield* confine(boundary, folder)).map((word) => (word === folder ? '"$PWD"' : commandLine([word])))
    const text = `exec ${words.join(' ')} "$@"\n`
    if (text !== written) yield* onDisk(() => writeFileAtomically(script, text))
    written = text
  })
  if (!isOutside) yield* writeScript(first)

  const named = (paths: readonly string[]): string =>
    listed(paths.map((path) => (isWithin(site.cwd, path) ? relative(site.cwd, path) : path)))
  const hold = Effect.suspend(() => (isOutside ? holdAgent(session.id) : Effect.undefined))

  const breach = Effect.fnUntraced(function* (cause: string) {
    // An agent that has had no prompt is simply opened again before its first.
    if (firstTurnAt === undefined) return void (breached = true)
    const held = yield* hold
    const ended = yield* commandsSince(firstTurnAt)
    const processes = ended.length > 0 ? ` That ended ${listed(ended)}.` : ''
    breached = true
    const explanation = `Weft restarted the agent, ${cause}${processes} Go on with the task.`
    onBreach({ sessionId: session.id, explanation, kill: held?.condemn() })
  })

  /** The paths that a running process can reach and must not. */
  const look = Effect.fnUntraced(function* (betweenCalls: boolean) {
    const now = (latest = yield* cell.draw)
    if (!isOutside) yield* writeScript(now)
    const paths = exposed(widest, now)
    // A bundled agent's next command starts in the new boundary, so only what still runs can be in an older one.
    if (!isOutside && (paths.length === 0 || (yield* commandsSince(openedAt)).length === 0)) widest = now
    if (paths.length === 0 || widest === now) return []

    // Tests make keys and use them. A restart would end each such run, so the command is left to finish.
    const isNewKey = (path: string): boolean =>
      isWithin(site.folder, path) && isKeyFile(path) && !widest.guarded.has(path)
    const mayWait =
      !betweenCalls && call?.isCommand && paths.every(isNewKey) && (yield* commandsSince(call.at)).length > 0
    if (mayWait) setTimeout(onChange, LOOK_AGAIN_MS).unref()
    return mayWait ? [] : paths
  })

  const refresh = Effect.fnUntraced(
    function* (cause: 'call' | 'rules' | 'disk') {
      if (breached) return
      // An outside agent reads without asking, so it waits while Weft works out whether it has to go.
      if (cause !== 'call' && firstTurnAt !== undefined) yield* hold
      if (cause === 'disk') yield* Effect.sleep(SETTLE_MS)
      yield* look(cause === 'call').pipe(
        Effect.flatMap((paths) => {
          if (paths.length > 0) return breach(`so that the sandbox protects ${named(paths)}.`)
          // The user has just allowed this call, and may have opened a file for it.
          const gained = isOutside && cause === 'call' && latest ? opened(first, latest) : []
          return gained.length > 0 ? breach(`so that the sandbox lets it use ${named(gained)}.`) : Effect.void
        }),
        Effect.catch(({ message }) => breach(`because its sandbox is out of date. ${message}`)),
      )
    },
    Effect.scoped,
    (yield* Semaphore.make(1)).withPermits(1),
  )

  const ruleChanges = policy.changes.pipe(
    Stream.mapEffect(() => policy.pathRules(session)),
    Stream.map((rules) => JSON.stringify({ ...rules, preset: undefined })),
    Stream.changes,
  )
  yield* Effect.forkScoped(Stream.runForEach(ruleChanges, () => refresh('rules')))
  yield* Effect.forkScoped(Stream.runForEach(Stream.fromQueue(changes), () => refresh('disk')))

  const inForce = (): Drawing => (isOutside ? first : (latest ?? first))
  const confines = level === 'confines'
  const writable = first.boundary.grants.filter(({ access }) => access === 'write')
  yield* policy.enclose(session.id, {
    confines,
    hides: (path) => accessTo(path, inForce().boundary) === 'hidden',
    covers: isOutside ? 'agent' : 'commands',
    writable: confines ? writable.map(({ path }) => path) : [],
    temp,
  })

  return {
    process: byItself
      ? { env: occupant.needs?.hideItself?.([...byItself, ...first.hidden]) }
      : { boundary: first.boundary },
    commands: { prefix: ['/bin/sh', script], sandbox: { confines, temp: level === 'hides' ? undefined : temp } },
    admit: Effect.fnUntraced(function* (detail) {
      yield* refresh('call')
      call = callOf(detail)
      return !breached
    }),
    confirm: Effect.gen(function* () {
      if (firstTurnAt === undefined) yield* refresh('call')
      if (!breached) firstTurnAt ??= Date.now()
      return !breached
    }),
    endTurn: Effect.sync(() => void (call = undefined)),
    outdated: Effect.gen(function* () {
      if (breached || !isOutside) return breached
      const now = yield* cell.draw
      const hasNewSocket = now.sockets.some((socket) => !first.sockets.includes(socket))
      const standIns = ({ boundary }: Drawing): unknown => boundary.grants.flatMap(({ standIn }) => standIn ?? [])
      const essence = (drawing: Drawing): unknown => [[...drawing.guarded], drawing.opened, standIns(drawing)]
      return hasNewSocket || !Equal.equals(essence(now), essence(first))
    }),
    servers: cell.servers,
    reach: () => inForce().reach,
    refusalIn: (output) => cell.refusalIn(output, inForce()),
  } satisfies Enclosure
})
