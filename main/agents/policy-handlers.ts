// The calls about the policy whose answer depends on the agents that are there, or on the sandbox.
import { Effect, Layer } from 'effect'
import { PolicyContract } from '../../common/contract/policy.ts'
import type { Rule } from '../../common/rules.ts'
import { SessionStore } from '../history/index.ts'
import { agentGrants, enforcementOf, SandboxPolicy } from '../policy/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import { SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { catalogue } from './catalogue.ts'
import { Statuses } from './statuses.ts'

const agents = Effect.flatMap(SettingsFile, (file) => Effect.map(file.current, ({ settings }) => catalogue(settings)))

export const AgentPolicyHandlers = Layer.mergeAll(
  PolicyContract.toLayerHandler(
    'policy.standing',
    Effect.fnUntraced(function* ({ sessionId }: { readonly sessionId: string }) {
      const session = yield* (yield* SessionStore).get(sessionId)
      const level = yield* (yield* Sandbox).level(session)
      const { preset, presetChosen } = yield* (yield* SandboxPolicy).pathRules(session)
      return { preset: preset === 'auto' && !presetChosen && level === 'unconfined' ? 'edit' : preset, level } as const
    }),
  ),
  PolicyContract.toLayerHandler(
    'policy.reach',
    Effect.fnUntraced(function* ({ sessionId }: { readonly sessionId: string }) {
      const session = yield* (yield* SessionStore).get(sessionId)
      const reach = yield* (yield* Sandbox).reach(session)
      if (reach.level !== 'confines') return reach
      return {
        ...reach,
        hosts: [...new Set([...reach.hosts, ...(yield* (yield* SandboxPolicy).allowedHosts(session))])],
      }
    }),
  ),
  PolicyContract.toLayerHandler(
    'policy.enforcement',
    Effect.fnUntraced(function* ({ rules }: { readonly rules: readonly Rule[] }) {
      const { root } = yield* DataFolder
      const statuses = yield* (yield* Statuses).list
      const missing = new Set(statuses.filter(({ status }) => status === 'missing').map(({ id }) => id))
      const launch = { rules: rules.filter(({ effect }) => effect !== 'allow'), cwd: root, env: {}, dir: root }
      const { settings } = yield* (yield* SettingsFile).current
      const works =
        !(yield* (yield* Sandbox).problem) &&
        Object.values(settings.projects ?? {}).every(({ sandbox }) => sandbox !== 'off')
      const present = (yield* agents)
        .filter(({ id }) => !missing.has(id))
        .map((agent) => ({
          ...agent,
          passed: agent.profile.launchOptions(launch).passed,
          sandboxed: works && (agent.configured.sandbox ?? settings.sandbox) !== 'off',
        }))
      return rules.map((rule) =>
        present
          .filter(({ id }) => rule.effect !== 'allow' && (rule.agent ?? id) === id)
          .map((agent) => enforcementOf(rule, agent)),
      )
    }),
  ),
  PolicyContract.toLayerHandler(
    'policy.agentGrants',
    Effect.fnUntraced(function* ({ sessionId }: { readonly sessionId: string }) {
      const { agent, cwd } = yield* (yield* SessionStore).get(sessionId)
      return agentGrants((yield* agents).find(({ id }) => id === agent)?.profile.grantFiles ?? [], cwd)
    }),
  ),
)
