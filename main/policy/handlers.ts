import { Effect, Stream } from 'effect'
import { PolicyContract } from '../../common/contract/policy.ts'
import { WeftError } from '../../common/errors.ts'
import { sameRule } from '../../common/rules.ts'
import { SessionStore } from '../history/index.ts'
import { isWithin } from '../paths.ts'
import { BLANK, projectKey, projectSettings, Secrets, SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { Database } from '../storage/database.ts'
import { Approvals } from './approvals.ts'
import { denyRule, preview, suggestions } from './audit/hindsight.ts'
import { AUDIT_TOPIC, matchingEntries } from './audit/rows.ts'
import { check } from './check.ts'
import { addGrants, allGrants, GRANTS_TOPIC, grantsOf, revokeGrant } from './grants.ts'
import { RemovedRules } from './removed-rules.ts'
import { addRules, replaceRule } from './rule-edits.ts'
import { starterRules } from './starter-rules.ts'

const LOG_REFRESH = '250 millis'

/** main/agents serves the calls that depend on the agents. */
const Own = PolicyContract.omit('policy.enforcement', 'policy.agentGrants', 'policy.standing', 'policy.reach')

export const PolicyHandlers = Own.toLayer(
  Effect.gen(function* () {
    const approvals = yield* Approvals
    const database = yield* Database
    const settings = yield* SettingsFile
    const sessions = yield* SessionStore
    const { redactor } = yield* Secrets
    const folder = yield* DataFolder
    const rules = Effect.map(settings.current, (state) => state.settings.policy?.rules ?? [])

    const removed = new RemovedRules()

    return {
      'policy.pending': () => approvals.pending,
      'policy.answer': ({ requestId, answer }) => approvals.answer(requestId, answer),
      'policy.check': check,
      'policy.saveRule': ({ rule, replaces }) =>
        settings.update((current) => {
          if (JSON.stringify(rule ?? {}).includes(BLANK))
            throw new WeftError({ message: `A rule cannot hold a key, which shows as ${BLANK}.` })
          if (!replaces) return addRules(current, rule ? [rule] : [])
          const edits = replaceRule(current, (each) => sameRule(redactor.shown(each), replaces), rule)
          return rule ? edits : removed.remember(replaces, edits)
        }),
      'policy.restoreRule': ({ rule }) => settings.update((current) => removed.restore(rule, current)),
      'policy.preview': ({ rules: added, replaces }) =>
        Effect.flatMap(rules, (all) => preview(database, all, added, replaces)),
      'policy.suggestions': () => Effect.flatMap(rules, (all) => suggestions(database, all)),
      'policy.denyRule': ({ entryId }) => Effect.flatMap(rules, (all) => denyRule(database, all, entryId)),

      'policy.grants': () => Stream.mapEffect(database.commits(GRANTS_TOPIC), () => database.read(allGrants)),
      'policy.opening': Effect.fnUntraced(function* ({ sessionId, refusal }) {
        const { openingFor } = yield* Effect.promise(() => import('./opening.ts'))
        const session = yield* sessions.get(sessionId)
        const grants = yield* database.read((sql) => grantsOf(sql, sessionId))
        return openingFor(refusal, { state: yield* settings.current, dataFolder: folder.root, session, grants })
      }),
      'policy.grant': ({ sessionId, rule }) =>
        database.transaction((sql) => addGrants(sql, sessionId, [rule]), GRANTS_TOPIC),
      'policy.revoke': ({ grantId }) => database.transaction((sql) => revokeGrant(sql, grantId), GRANTS_TOPIC),

      'policy.starterRules': Effect.fnUntraced(function* ({ sessionId }) {
        const { project } = yield* sessions.get(sessionId)
        const current = (yield* settings.current).settings
        if (isWithin(folder.root, project) || projectSettings(current, project).starterRulesOffered) return []
        return starterRules(project)
      }),
      'policy.answerStarterRules': Effect.fnUntraced(function* ({ sessionId, accept }) {
        const { project } = yield* sessions.get(sessionId)
        yield* settings.update((current) => [
          ...addRules(current, accept ? starterRules(project) : []),
          { path: ['projects', projectKey(current, project), 'starterRulesOffered'], value: true },
        ])
      }),

      'policy.log': ({ filter, count }) =>
        database.commits(AUDIT_TOPIC).pipe(
          Stream.mapEffect(() =>
            matchingEntries(database, filter, 500).pipe(Stream.flattenIterable, Stream.take(count), Stream.runCollect),
          ),
          Stream.flatMap((entries) =>
            Stream.concat(Stream.succeed(entries), Stream.drain(Stream.fromEffect(Effect.sleep(LOG_REFRESH)))),
          ),
          Stream.changesWith((a, b) => JSON.stringify(a) === JSON.stringify(b)),
        ),
      'policy.exportLog': ({ filter }) => matchingEntries(database, filter),
    }
  }),
)
