import { join } from 'node:path'
import { Effect, Semaphore } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { Reach, Refusal } from '../../common/sandbox.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { statOf } from '../paths.ts'
import { SandboxPolicy } from '../policy/index.ts'
import { TerminalEnvironment } from '../processes/index.ts'
import {
  type Address,
  type Boundary,
  type Grant,
  grantFor,
  isLoopback,
  isWithin,
  openNetwork,
  socketFiles,
} from '../processes/sandbox/index.ts'
import { proxyVariables } from './caches.ts'
import type { Level } from './choice.ts'
import { canCommit, gitSettings, gitVariables } from './git.ts'
import { hider } from './hiding.ts'
import { hostText, isAmong, registriesOf, secure } from './hosts.ts'
import { layoutOf, type Occupant } from './layout.ts'
import { refusalIn } from './refusals.ts'
import { madeFolder, onDisk, tempFolder } from './run-folder.ts'
import type { Site } from './site.ts'
import { surveyor } from './survey.ts'

const REFUSALS_KEPT = 20

export interface CellRequest {
  readonly session: SessionRecord
  readonly site: Site
  readonly level: Level
  readonly occupant: Occupant
  /** Reached without asking: the model and the MCP servers. */
  readonly trusted?: readonly Address[]
  readonly temp: string
  /** Whether a secret file stays readable. */
  readonly mayRead: (path: string) => boolean
  /** Hears when something on the disk may have changed the boundary. */
  readonly onChange?: () => void
}

/** A boundary as the rules and the disk had it at one moment. */
export interface Drawing {
  readonly boundary: Boundary
  /** Secret files and denied paths. */
  readonly hidden: readonly string[]
  readonly shownSecrets: readonly string[]
  /** What it protects, each by the file that was there. A mount falls off a file that is replaced. */
  readonly guarded: ReadonlyMap<string, string>
  /** Other programs' sockets that it covers. */
  readonly sockets: readonly string[]
  /** What rules make writable. */
  readonly opened: readonly string[]
  readonly reach: Reach
}

/** The folders and the network that the processes of one boundary share. They last as long as the scope. */
export interface Cell {
  /** A private folder that is out of the processes' reach. */
  readonly run: string
  /** Works out the boundary as it is now. It also brings the open loopback ports up to date. */
  readonly draw: Effect.Effect<Drawing, WeftError>
  /** The same, but it may miss what lies deep in a large folder, whose search goes on meanwhile. */
  readonly sketch: Effect.Effect<Drawing, WeftError>
  readonly servers: ReadonlyMap<number, number>
  refusalIn(output: string, drawing: Drawing): Refusal | undefined
}

const identity = (path: string): string => `${statOf(path)?.ino} ${statOf(path)?.birthtimeMs}`

function gapsOf(site: Site, level: Level): string[] {
  if (level !== 'confines') return []
  return [
    ...(process.platform === 'darwin'
      ? ['On macOS, programs on loopback, the Keychain and mktemp’s files can be reached.']
      : []),
    ...(site.repository && !canCommit(site)
      ? ["Git's own files are read-only here, so a commit needs your approval."]
      : []),
  ]
}

export const openCell = Effect.fnUntraced(function* (request: CellRequest) {
  const { session, site, level, occupant, trusted = [], temp, mayRead, onChange = () => {} } = request
  const { env, needs } = occupant
  const { repository } = site
  const policy = yield* SandboxPolicy
  const confines = level === 'confines'
  const run = yield* tempFolder
  const shown = yield* onDisk(() => madeFolder(join(run, 'shown')))
  const survey = yield* surveyor(site, onChange)
  // Git runs outside the boundary, so it is not looked for on the project's PATH.
  const atLogin = yield* (yield* TerminalEnvironment).forPrograms()
  const hide = hider(site, atLogin, shown)
  const ofGit = yield* Effect.cached(repository ? gitSettings(repository, atLogin, site.home) : Effect.undefined)

  const registries = confines ? registriesOf(site, env, session.createdAt) : []
  const refused: Address[] = []
  const judge = Effect.fnUntraced(function* (address: Address) {
    if (isAmong(trusted, address)) return undefined
    if (isAmong(needs?.telemetry?.map(secure) ?? [], address)) return "Weft's sandbox does not pass on statistics."
    const decision = yield* policy.judgeHost({
      ...address,
      sessionId: session.id,
      expected: isAmong(registries, address),
    })
    if (decision.allowed) return undefined
    if (refused.push(address) > REFUSALS_KEPT) refused.shift()
    return `Weft's sandbox refused the connection to ${hostText(address)}. ${decision.note ?? decision.reason}`
  })
  const runPromise = Effect.runPromiseWith(yield* Effect.context<never>())

  // These three wait for other processes, and for the disk, so they go side by side.
  const [network, layout] = yield* Effect.all(
    [
      confines ? openNetwork((address, signal) => runPromise(judge(address), { signal }), env) : Effect.undefined,
      Effect.flatMap(confines ? ofGit : Effect.undefined, (git) =>
        layoutOf({ site, level, occupant, agent: session.agent, temp, run, hooksPath: git?.hooksPath }),
      ),
      Effect.flatMap(policy.pathRules(session), (rules) => survey(rules, false)),
    ],
    { concurrency: 'unbounded' },
  )

  const draw = Effect.fnUntraced(function* (thorough: boolean) {
    const rules = yield* policy.pathRules(session)
    const findings = yield* survey(rules, thorough)
    const otherwise = level === 'hides' ? 'write' : 'read'
    // What is out of sight already needs no mount, which would only make a file of its name.
    const isVisible = (path: string): boolean => {
      const grant = grantFor(path, layout.grants)
      return grant?.access !== 'hidden' && (!grant?.standIn || grant.path === path)
    }
    const [secrets, denied] = [findings.secrets.filter(isVisible), findings.denied.filter(isVisible)]
    const { grants: hiding, shownSecrets } = yield* hide({ ...findings, secrets, denied }, rules, mayRead)
    const hidden = hiding.map(({ path }) => path)

    const opened = confines
      ? findings.writable.filter((path) => !layout.grants.some((grant) => grant.path === path))
      : []
    const opening = opened.map((path): Grant => ({ path, access: 'write' }))
    const frozen = findings.readOnly.filter(isVisible)
    // A rule beats whatever would open a part of what it names. The session's own folder is no such part.
    const isOverruled = ({ path, access }: Grant): boolean =>
      hidden.some((each) => isWithin(each, path) && !isWithin(each, site.folder)) ||
      (access === 'write' && frozen.some((each) => isWithin(each, path) && !isWithin(each, site.folder)))
    const sockets = network
      ? socketFiles().filter((path) => isVisible(path) && !isOverruled({ path, access: 'read' }))
      : []
    const grants: Grant[] = [
      ...[...opening, ...layout.grants].filter((grant) => !isOverruled(grant)),
      ...frozen.map((path): Grant => ({ path, access: 'read' })).filter((grant) => !isOverruled(grant)),
      ...sockets.map((path): Grant => ({ path, access: 'hidden' })),
      ...hiding,
    ]

    const paths = repository ? hidden.filter((path) => isWithin(repository.root, path)) : []
    const git = paths.length > 0 ? yield* ofGit : undefined
    const forGit = yield* onDisk(() =>
      gitVariables({ shown, confines, hiding: git && repository && { ...git, repository, paths } }),
    )
    const ports = rules.ports.map((port) => ({ host: 'localhost', port }))
    if (network) yield* network.forward([...ports, ...[...registries, ...trusted].filter(isLoopback)])
    const proxy = network && proxyVariables(network.entry.proxyPort, { ...env, ...layout.env })

    return {
      boundary: {
        otherwise,
        grants,
        network: network?.entry,
        nests: needs?.hideItself !== undefined,
        env: { ...layout.env, ...forGit, ...proxy },
      },
      hidden,
      shownSecrets,
      guarded: new Map([...frozen, ...hidden].map((path) => [path, `${hidden.includes(path)} ${identity(path)}`])),
      sockets: sockets.map((path) => `${path} ${identity(path)}`),
      opened,
      reach: {
        level,
        hidden,
        writable: level === 'hides' ? [] : confines ? [site.folder, temp, ...opened] : [temp],
        hosts: confines ? [...new Set([...trusted, ...registries].map(hostText))] : [],
        gaps: gapsOf(site, level),
      },
    } satisfies Drawing
  })

  const inOrder = (yield* Semaphore.make(1)).withPermits(1)
  return {
    run,
    draw: inOrder(draw(true)),
    sketch: inOrder(draw(false)),
    servers: network?.servers ?? new Map(),
    refusalIn: (output, { boundary, hidden }) => refusalIn(output, { site, boundary, hidden, refused }),
  } satisfies Cell
})
