import { Effect, Stream } from 'effect'
import { PolicyContract } from '../../common/contract/policy.ts'
import { WeftError } from '../../common/errors.ts'
import { sameRule } from '../../common/rules.ts'
import { catalogue, Statuses } from '../agents/index.ts'
import { SessionStore } from '../history/index.ts'
import { BLANK, projectKey, projectSettings, Secrets, SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { Database } from '../storage/database.ts'
import { agentGrants } from './agent-grants.ts'
import { Approvals } from './approvals.ts'
import { denyRule, preview, suggestions } from './audit/hindsight.ts'
import { AUDIT_TOPIC, matchingEntries } from './audit/rows.ts'
import { check } from './check.ts'
import { enforcementOf } from './enforcement.ts'
import { isInside } from './files/disk.ts'
import { allGrants, GRANTS_TOPIC, revokeGrant } from './grants.ts'
import { addRules, replaceRule } from './rule-edits.ts'
import { starterRules } from './starter-rules.ts'

const LOG_REFRESH = '250 millis'

export const PolicyHandlers = PolicyContract.toLayer(
  Effect.gen(function* () {
    const approvals = yield* Approvals
    const database = yield* Database
    const settings = yield* SettingsFile
    const sessions = yield* SessionStore
    const { redactor } = yield* Secrets
    const folder = yield* DataFolder
    const statuses = yield* Statuses
    const agents = Effect.map(settings.current, (state) => catalogue(state.settings))
    const rules = Effect.map(settings.current, (state) => state.settings.policy?.rules ?? [])

    return {
      'policy.pending': () => approvals.pending,
      'policy.answer': ({ requestId, answer }) => approvals.answer(requestId, answer),
      'policy.check': check,
      'policy.saveRule': ({ rule, replaces }) =>
        settings.update((current) => {
          if (JSON.stringify(rule ?? {}).includes(BLANK))
            throw new WeftError({ message: `A rule cannot hold a key, which shows as ${BLANK}.` })
          if (!replaces) return addRules(current, rule ? [rule] : [])
          return replaceRule(current, (each) => sameRule(redactor.data(each), replaces), rule)
        }),
      'policy.preview': ({ rules: added, replaces }) =>
        Effect.flatMap(rules, (all) => preview(database, all, added, replaces)),
      'policy.suggestions': () => Effect.flatMap(rules, (all) => suggestions(database, all)),
      'policy.denyRule': ({ entryId }) => Effect.flatMap(rules, (all) => denyRule(database, all, entryId)),

      'policy.enforcement': Effect.fnUntraced(function* ({ rules: shown }) {
        const missing = new Set((yield* statuses.list).filter(({ status }) => status === 'missing').map(({ id }) => id))
        const restrictive = shown.filter(({ effect }) => effect !== 'allow')
        const launch = { rules: restrictive, cwd: folder.root, env: {}, dir: folder.root }
        const present = (yield* agents)
          .filter(({ id }) => !missing.has(id))
          .map((agent) => ({ ...agent, passed: agent.profile.launchOptions(launch).passed }))
        return shown.map((rule) =>
          present
            .filter(({ id }) => (rule.agent ?? id) === id)
            .map((agent) => enforcementOf(rule, agent, agent.passed)),
        )
      }),
      'policy.agentGrants': Effect.fnUntraced(function* ({ sessionId }) {
        const { agent, cwd } = yield* sessions.get(sessionId)
        const files = (yield* agents).find(({ id }) => id === agent)?.profile.grantFiles ?? []
        return redactor.data(agentGrants(files, cwd))
      }),

      'policy.grants': () => Stream.mapEffect(database.commits(GRANTS_TOPIC), () => database.read(allGrants)),
      'policy.revoke': ({ grantId }) => database.transaction((sql) => revokeGrant(sql, grantId), GRANTS_TOPIC),

      'policy.starterRules': Effect.fnUntraced(function* ({ sessionId }) {
        const { project } = yield* sessions.get(sessionId)
        const current = (yield* settings.current).settings
        if (isInside(folder.root, project) || projectSettings(current, project).starterRulesOffered) return []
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
