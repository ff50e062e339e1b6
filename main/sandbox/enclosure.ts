import { join, relative } from 'node:path'
import { Effect, Equal, Queue, Semaphore, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { Reach, Refusal } from '../../common/sandbox.ts'
import type { ToolDetail } from '../../common/transcript/index.ts'
import { commandLine } from '../kit/index.ts'
import { SandboxPolicy } from '../policy/index.ts'
import { ownerVariables, type Variables } from '../processes/index.ts'
import { accessTo, type Boundary, confine, inhabitants, isWithin } from '../processes/sandbox/index.ts'
import { writeFileAtomically } from '../storage/write-file.ts'
import { loginsOf } from './agent-state.ts'
import { type CellRequest, type Drawing, openCell } from './cell.ts'
import { type Call, callOf, OwnSecrets } from './own-secrets.ts'
import { onDisk } from './run-folder.ts'
import { isKeyFile } from './secrets.ts'

/** A changed file is looked at after this long, since it is empty when it appears. */
const SETTLE_MS = 5
const NAMED_AT_MOST = 5

/** The sandbox of one session's agent, for as long as the agent runs. */
export interface Enclosure {
  /** For an outside agent's process: its boundary, or else the variables that make its own sandbox hide things. */
  readonly process: { readonly boundary?: Boundary; readonly env?: Variables }
  /** For a bundled agent: the words to put before each command. They follow the rules as those change. */
  readonly commands: { readonly prefix: readonly string[]; readonly sandbox: { confines: boolean; temp?: string } }
  /** Call it before an allowed call runs. It gives false when the agent has to be restarted first. */
  admit(call: ToolDetail): Effect.Effect<boolean>
  readonly endTurn: Effect.Effect<void>
  /** Whether the agent would now be given another boundary. */
  readonly outdated: Effect.Effect<boolean, WeftError>
  /** By the port of a server inside: the loopback port on which the user reaches it. */
  readonly servers: ReadonlyMap<number, number>
  reach(): Reach
  refusalIn(output: string): Refusal | undefined
}

interface Request extends Omit<CellRequest, 'mayRead' | 'onChange'> {
  /** Set when the agent's own sandbox does the hiding, because it cannot run inside another: what else to hide. */
  readonly byItself?: readonly string[]
  /** Hears, once, that a running process can reach what it no longer may. The text is for the agent and the user. */
  readonly onBreach: (explanation: string) => void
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

export const openEnclosure = Effect.fnUntraced(function* (request: Request) {
  const { session, site, level, occupant, temp, byItself, onBreach } = request
  const policy = yield* SandboxPolicy
  const isOutside = occupant.needs !== undefined
  const logins = occupant.needs ? loginsOf(occupant.needs) : []
  const marks = [
    ...Object.entries(ownerVariables({ sessionId: session.id })).map((pair) => pair.join('=')),
    'WEFT_SANDBOX=',
  ]

  const own = new OwnSecrets(site.folder)
  let call: Call | undefined
  let latest: Drawing | undefined
  const mayRead = (path: string): boolean =>
    logins.some((login) => isWithin(login, path)) || own.has(path, call, latest?.guarded.has(path) ?? true)

  const changes = yield* Queue.sliding<void>(1)
  const onChange = (): void => void Queue.offerUnsafe(changes, undefined)
  const cell = yield* openCell({ ...request, mayRead, onChange })
  const first = (latest = yield* cell.draw)
  const script = join(cell.run, 'enter')
  let written = ''
  /** The widest boundary that a process may still be running in. */
  let widest = first
  let firstCallAt = Infinity
  let breached = false

  const writeScript = Effect.fnUntraced(function* ({ boundary }: Drawing) {
    const folder = '\0folder'
    const words = (yield* confine(boundary, folder)).map((word) => (word === folder ? '"$PWD"' : commandLine([word])))
    const text = `exec ${words.join(' ')} "$@"\n`
    if (text !== written) yield* onDisk(() => writeFileAtomically(script, text))
    written = text
  })
  if (!isOutside) yield* writeScript(first)

  const breach = Effect.fnUntraced(function* (cause: string) {
    const ended = (yield* inhabitants(marks)).filter(({ startedAt }) => startedAt >= firstCallAt)
    const processes = ended.length > 0 ? ` That ended ${listed(ended.map(({ command }) => command))}.` : ''
    breached = true
    onBreach(`Weft restarted the agent, ${cause}${processes} Go on with the task.`)
  })

  const look = Effect.fnUntraced(function* (betweenCalls: boolean) {
    if (breached) return
    const now = (latest = yield* cell.draw)
    if (!isOutside) yield* writeScript(now)
    const paths = exposed(widest, now)
    const running = paths.length > 0 ? yield* inhabitants(marks) : []
    // A bundled agent's next command starts in the new boundary, so only what still runs can be in an older one.
    if (!isOutside && running.length === 0) widest = now
    if (paths.length === 0 || widest === now) return
    // Tests make keys and use them. Restarting would end each such run, so the command is left to finish.
    const isBusy = running.some(({ startedAt }) => call?.isCommand && startedAt >= call.at)
    const isFresh = (path: string): boolean =>
      isWithin(site.folder, path) && isKeyFile(path) && !widest.guarded.has(path)
    if (!betweenCalls && isBusy && paths.every(isFresh)) return void setTimeout(onChange, 250).unref()
    const names = paths.map((path) => (isWithin(site.cwd, path) ? relative(site.cwd, path) : path))
    yield* breach(`so that the sandbox protects ${listed(names)}.`)
  })
  const inOrder = (yield* Semaphore.make(1)).withPermits(1)
  const refresh = (betweenCalls: boolean): Effect.Effect<void> =>
    inOrder(Effect.catch(look(betweenCalls), ({ message }) => breach(`because its sandbox is out of date. ${message}`)))

  const onDiskChanges = Stream.mapEffect(Stream.fromQueue(changes), () => Effect.sleep(SETTLE_MS))
  yield* Stream.merge(Stream.drop(policy.changes, 1), onDiskChanges).pipe(
    Stream.runForEach(() => refresh(false)),
    Effect.forkScoped,
  )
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
      yield* refresh(true)
      call = callOf(detail)
      firstCallAt = Math.min(firstCallAt, call.at)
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
