import { existsSync, readdirSync } from 'node:fs'
import { basename, join, relative, resolve } from 'node:path'
import { Context, Effect, Layer, PubSub, RcMap, type Scope, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { Reach, Refusal, SandboxProblem } from '../../common/sandbox.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { intendedPreset, SandboxPolicy } from '../policy/index.ts'
import { TerminalEnvironment } from '../processes/index.ts'
import { type Address, type Boundary, isWithin, trySandbox } from '../processes/sandbox/index.ts'
import { projectSettings, SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { openCell } from './cell.ts'
import { autoRefused, choiceNeeded, type Level, levelOf, settingFor, TURNED_OFF } from './choice.ts'
import { type Breach, type Enclosure, openEnclosure } from './enclosure.ts'
import { hider } from './hiding.ts'
import type { Occupant } from './layout.ts'
import { tempFolder } from './run-folder.ts'
import { blankerFor, isRegistryLogin } from './secrets.ts'
import { realPath, siteOf } from './site.ts'
import { surveyor, Trees } from './survey.ts'

/** What Weft itself runs in a session's folder. */
export type Errand = 'check' | 'set-up' | 'hook' | 'direnv'

/** The boundary of one errand. It is good until its scope closes. */
export interface ErrandBoundary {
  /** None when the session is unconfined. */
  readonly boundary?: Boundary
  /** Blanks the values of the secret files that the errand could read. */
  blank(this: void, output: string): string
  /** What the sandbox refused, judging by the output of a failure. */
  refusalIn(this: void, output: string): Refusal | undefined
}

export interface AgentToEnclose extends Occupant {
  readonly name: string
  /** Reached without asking: its model and its MCP servers. */
  readonly trusted: readonly Address[]
}

type Needs = SandboxPolicy | Trees | DataFolder | TerminalEnvironment

const UNCONFINED: ErrandBoundary = { blank: (output) => output, refusalIn: () => undefined }
/** A session's temp folder outlasts a restart of its agent. */
const TEMP_LINGERS = '1 minute'

const make = Effect.gen(function* () {
  const policy = yield* SandboxPolicy
  const settingsFile = yield* SettingsFile
  const terminal = yield* TerminalEnvironment
  const data = yield* DataFolder
  const store = yield* SessionStore
  const needs = Context.pick(SandboxPolicy, Trees, DataFolder, TerminalEnvironment)(yield* Effect.context<Needs>())
  const temps = yield* RcMap.make({ lookup: (_sessionId: string) => tempFolder, idleTimeToLive: TEMP_LINGERS })
  const breaches = yield* PubSub.unbounded<Breach>()
  const enclosures = new Map<string, Enclosure>()

  // A failure is not kept, so that what the user installs is seen at once.
  let works = false
  const problem = Effect.gen(function* () {
    const found = works ? undefined : yield* trySandbox()
    works = !found
    return found
  })

  /** The level that a session is to have, or why it has none. */
  const choose = Effect.fnUntraced(function* (given: SessionRecord) {
    const session = yield* Effect.orElseSucceed(store.get(given.id), () => given)
    const setting = settingFor((yield* settingsFile.current).settings, session)
    const rules = yield* policy.pathRules(session)
    return { setting, rules, level: levelOf(rules.preset), lack: setting === 'off' ? TURNED_OFF : yield* problem }
  })
  type Choice = Effect.Success<ReturnType<typeof choose>>

  /** Fails where a session must not start without a sandbox. */
  const goWithout = Effect.fnUntraced(function* (session: SessionRecord, agent: AgentToEnclose, choice: Choice) {
    const { setting, rules, lack } = choice
    if (!lack) return
    if (rules.preset === 'auto' && rules.presetChosen) return yield* autoRefused(lack)
    if (!agent.needs || setting !== 'on') return
    const site = siteOf(session)
    const findings = yield* (yield* surveyor(site, () => {}))(rules)
    const { grants } = yield* hider(site, yield* terminal.forPrograms(), yield* tempFolder)(
      findings,
      rules,
      () => false,
    )
    const file = grants.find(({ path }) => isWithin(site.folder, path))?.path
    if (file) return yield* choiceNeeded(agent.name, relative(site.cwd, file), lack)
  }, Effect.scoped)

  const enclose = Effect.fnUntraced(function* (session: SessionRecord, agent: AgentToEnclose) {
    const choice = yield* choose(session)
    const isDifferent = Effect.map(choose(session), (now) =>
      now.lack ? !choice.lack : choice.lack || now.level !== choice.level,
    )
    const changed = Effect.map(isDifferent, Boolean)
    if (choice.lack) return yield* Effect.as(goWithout(session, agent, choice), { changed })

    const site = siteOf(session)
    // One Seatbelt sandbox cannot start inside another.
    const isByItself = process.platform === 'darwin' && agent.needs?.hideItself !== undefined
    const weftsData = (): string[] =>
      [...new Set([data.root, data.worktrees])]
        .filter(existsSync)
        .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    const enclosure = yield* openEnclosure({
      session,
      site,
      level: isByItself ? 'hides' : choice.level,
      occupant: agent,
      trusted: agent.trusted,
      temp: yield* RcMap.get(temps, session.id),
      byItself: isByItself ? weftsData().filter((path) => !isWithin(path, site.folder)) : undefined,
      onBreach: (breach) => void PubSub.publishUnsafe(breaches, breach),
    })
    enclosures.set(session.id, enclosure)
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => enclosures.get(session.id) === enclosure && enclosures.delete(session.id)),
    )
    return { enclosure, changed }
  })

  const cellFor = Effect.fnUntraced(function* (
    session: SessionRecord,
    level: Level,
    mayRead: (path: string) => boolean,
  ) {
    const site = siteOf(session)
    // The worktree's own .envrc is not asked: this may be the boundary that it is about to run in.
    const env = yield* terminal.forPrograms(session.worktree && session.project)
    const cell = yield* openCell({ session, site, level, occupant: { env }, temp: yield* tempFolder, mayRead })
    return { cell, drawing: yield* cell.draw }
  })

  const forErrand = Effect.fnUntraced(function* (errand: Errand, session: SessionRecord) {
    const { lack, level } = yield* choose(session)
    if (lack) return UNCONFINED
    const { copy = [] } = projectSettings((yield* settingsFile.current).settings, session.project)
    const copies = copy.map((name) => realPath(resolve(session.cwd, name)))
    const mayRead = (path: string): boolean =>
      (errand === 'direnv' && basename(path) === '.envrc') ||
      (errand !== 'hook' && (isRegistryLogin(path) || copies.some((copied) => isWithin(copied, path))))
    // Under `read-only` the agent has changed nothing, and a check still has to write.
    const { cell, drawing } = yield* cellFor(session, level === 'no-writes' ? 'hides' : level, mayRead)
    const { boundary, shownSecrets } = drawing
    return { boundary, blank: blankerFor(shownSecrets), refusalIn: (output: string) => cell.refusalIn(output, drawing) }
  })

  const outside = Effect.fnUntraced(function* (session: SessionRecord) {
    const { lack, rules } = yield* choose(session)
    if (lack || rules.denied.length + rules.readOnly.length === 0) return undefined
    const { boundary, guarded } = (yield* cellFor(session, 'hides', () => true)).drawing
    // A sandbox has a price even when it hides nothing: sudo does not work in one.
    return guarded.size === 0
      ? undefined
      : { ...boundary, grants: boundary.grants.filter(({ path }) => guarded.has(path)) }
  })

  const reach = Effect.fnUntraced(function* (
    session: SessionRecord,
  ): Effect.fn.Return<Reach, WeftError, Needs | Scope.Scope> {
    const { lack, level } = yield* choose(session)
    const running = enclosures.get(session.id)?.reach()
    if (running) return running
    return lack ? { level: 'unconfined', ...lack } : (yield* cellFor(session, level, () => false)).drawing.reach
  }, Effect.scoped)

  terminal.confineDirenv(
    Effect.fnUntraced(function* (folder) {
      const { settings } = yield* settingsFile.current
      const rows = yield* store.read((sql) =>
        sql.all<{ id: string }>("SELECT id FROM sessions WHERE rest ->> 'cwd' = ?", folder),
      )
      const sessions = yield* store.existing(rows.map(({ id }) => id))
      const confined = sessions.findLast((session) => intendedPreset(session, settings) === 'auto')
      return confined && (yield* Effect.provideContext(forErrand('direnv', confined), needs)).boundary
    }),
  )

  return Sandbox.of({
    portOutside: (sessionId, port) => enclosures.get(sessionId)?.servers.get(port) ?? port,
    problem,
    enclose: (session, agent) => Effect.provideContext(enclose(session, agent), needs),
    breaches: Effect.map(PubSub.subscribe(breaches), Stream.fromSubscription),
    level: (session) =>
      Effect.map(
        choose(session),
        ({ lack, level }) => enclosures.get(session.id)?.reach().level ?? (lack ? 'unconfined' : level),
      ),
    reach: (session) => Effect.provideContext(reach(session), needs),
    forErrand: (errand, session) => Effect.provideContext(forErrand(errand, session), needs),
    outside: (session) => Effect.provideContext(outside(session), needs),
    refusalIn: ({ id }, output) => Effect.sync(() => enclosures.get(id)?.refusalIn(output)),
  })
})

/** Turns the policy's rules into boundaries that the operating system enforces. */
export class Sandbox extends Context.Service<
  Sandbox,
  {
    /** Nothing, when the sandbox has been tried and works. */
    readonly problem: Effect.Effect<SandboxProblem | undefined>
    /**
     * The sandbox for a session's agent, if it gets one. It fails when the session must not start without. `changed`
     * says whether the settings now ask for another kind.
     */
    enclose(
      session: SessionRecord,
      agent: AgentToEnclose,
    ): Effect.Effect<{ enclosure?: Enclosure; changed: Effect.Effect<boolean, WeftError> }, WeftError, Scope.Scope>
    readonly breaches: Effect.Effect<Stream.Stream<Breach>, never, Scope.Scope>
    /** The loopback port on which the user reaches a server that the session's agent has started. */
    portOutside(sessionId: string, port: number): number
    /** The level of `reach`, without the cost of working out the rest. */
    level(session: SessionRecord): Effect.Effect<Reach['level'], WeftError>
    /** What the session's agent can touch, or will once it has started. */
    reach(session: SessionRecord): Effect.Effect<Reach, WeftError>
    /** The session's boundary. A check or set-up can also read the project's `copy` files and registry credentials. */
    forErrand(errand: Errand, session: SessionRecord): Effect.Effect<ErrandBoundary, WeftError, Scope.Scope>
    /** For `run_outside_sandbox`: only denied paths are hidden. */
    outside(session: SessionRecord): Effect.Effect<Boundary | undefined, WeftError, Scope.Scope>
    /** What the sandbox refused, judging by the output of one of the running agent's calls. */
    refusalIn(session: SessionRecord, output: string): Effect.Effect<Refusal | undefined>
  }
>()('weft/Sandbox') {
  static readonly layer = Layer.effect(Sandbox, make).pipe(Layer.provide(Trees.layer))
}
