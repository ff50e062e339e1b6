import { Context, Effect, Layer, PubSub, RcMap, type Scope, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { Preset } from '../../common/rules.ts'
import { Journal, SessionStore } from '../history/index.ts'
import { SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { Database } from '../storage/database.ts'
import { Approvals, type Decision } from './approvals.ts'
import { connectionRequest } from './connections.ts'
import type { Enclosure } from './engine/enclosure.ts'
import { appliesTo } from './engine/rule-set.ts'
import { Disk } from './files/disk.ts'
import { placeOf } from './files/place.ts'
import { GRANTS_TOPIC, grantsOf } from './grants.ts'
import { type PathRules, pathRulesOf } from './path-rules.ts'
import { intendedPreset, type PolicySession } from './preset.ts'

export interface SandboxRules extends PathRules {
  readonly preset: Preset
  /** The user chose the preset. An `auto` that is only the default gives way to `edit` where there is no sandbox. */
  readonly presetChosen: boolean
}

type MaybeStored = PolicySession & { readonly id?: string }

interface Connection {
  readonly sessionId: string
  readonly host: string
  readonly port: number
  /** A host that the project is set up for, such as its package registry. It passes unless a rule stops it. */
  readonly expected?: boolean
}

const make = Effect.gen(function* () {
  const approvals = yield* Approvals
  const database = yield* Database
  const settingsFile = yield* SettingsFile
  const sessions = yield* SessionStore
  const journal = yield* Journal
  const { root: dataFolder } = yield* DataFolder

  const notes = yield* PubSub.unbounded<{ readonly sessionId: string; readonly text: string }>()

  const rulesFor = Effect.fnUntraced(function* (session: MaybeStored) {
    const { settings } = yield* settingsFile.current
    const grants = yield* database.read((sql) => grantsOf(sql, session.id ?? ''))
    const disk = new Disk()
    const place = placeOf(session, dataFolder, disk)
    const asker = { ...place, agent: session.agent }
    const rules = [...(settings.policy?.rules ?? []), ...grants].filter((rule) => appliesTo(rule, asker, disk))
    return { settings, rules, place, disk }
  })

  const pathRules = Effect.fnUntraced(function* (session: MaybeStored) {
    const { settings, rules, place, disk } = yield* rulesFor(session)
    return {
      ...pathRulesOf(rules, place, disk),
      preset: intendedPreset(session, settings),
      presetChosen: (session.preset ?? settings.policy?.preset) !== undefined,
    }
  })

  // Connections to one host share a card, which is withdrawn when the last of them gives up.
  const decisions = yield* RcMap.make({
    lookup: Effect.fnUntraced(function* ({ sessionId, host, port, expected }: Connection) {
      const session = yield* sessions.get(sessionId)
      const item = Math.max(0, (yield* journal.position(sessionId)).itemCount - 1)
      let asked = false
      const onWaiting = (): void => void (asked = true)
      const decision = yield* approvals.decide({
        ...connectionRequest(host, port),
        session,
        item,
        expected,
        allowsOnce: true,
        onWaiting,
      })
      if (asked && decision.note)
        yield* PubSub.publish(notes, { sessionId, text: `I rejected the connection to ${host}.\n${decision.note}` })
      return decision
    }),
  })

  return SandboxPolicy.of({
    pathRules,
    allowedHosts: (session) =>
      Effect.map(rulesFor(session), ({ rules }) =>
        rules.flatMap(({ effect, host, command }) => (effect === 'allow' && host && !command ? [host] : [])),
      ),
    changes: Stream.merge(settingsFile.changes, database.commits(GRANTS_TOPIC)).pipe(Stream.map(() => undefined)),
    enclose: (sessionId, enclosure) => approvals.enclose(sessionId, enclosure),
    notes: (sessionId) =>
      Stream.fromPubSub(notes).pipe(
        Stream.filter((note) => note.sessionId === sessionId),
        Stream.map(({ text }) => text),
      ),
    judgeHost: (connection) =>
      RcMap.get(decisions, connection).pipe(
        Effect.scoped,
        Effect.catch(({ message }) => Effect.succeed<Decision>({ allowed: false, by: 'policy', reason: message })),
      ),
  })
})

/** What the sandbox needs from the policy. */
export class SandboxPolicy extends Context.Service<
  SandboxPolicy,
  {
    /** By the settings as they are now, and by the session's own grants when it has an id. */
    pathRules(session: MaybeStored): Effect.Effect<SandboxRules, WeftError>
    allowedHosts(session: MaybeStored): Effect.Effect<string[], WeftError>
    /** Fires at once, and whenever the settings or any grants change. A session's own preset is in its record. */
    readonly changes: Stream.Stream<void, WeftError>
    /** Says what a session runs in, until the scope closes. Without it, the policy relies on no sandbox. */
    enclose(sessionId: string, enclosure: Enclosure): Effect.Effect<void, never, Scope.Scope>
    /** Judges a connection, asks if need be, and logs it. Interrupt it when the client gives up. */
    judgeHost(connection: Connection): Effect.Effect<Decision>
    /** What the user wrote on rejecting a connection, for the agent. A refused connection has no room for it. */
    notes(sessionId: string): Stream.Stream<string>
  }
>()('weft/SandboxPolicy') {
  static readonly layer = Layer.effect(SandboxPolicy, make)
}
