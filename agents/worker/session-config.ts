import { statSync } from 'node:fs'
import { join } from 'node:path'
import { isModelKey } from '../../common/providers.ts'
import type { WorkerConfig } from '../../common/worker-config.ts'
import { type AgentFactory, FileSessionStore, type Mode, type SessionConfig } from '../bridge/index.ts'
import { createWorkplace } from '../tools/index.ts'
import { createTour } from '../tour/index.ts'
import { createAssistant, modelOptions } from './assistant.ts'
import { definitionOf } from './definitions.ts'

const ask: Mode = { id: 'ask', name: 'Code', description: 'Reads, edits and runs, asking about each call.' }
const plan: Mode = { id: 'plan', name: 'Plan', description: 'Reads and searches, and changes nothing.', readOnly: true }

const AWS_CREDENTIALS = /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/

/** This process's environment without the keys of models, under whatever name they go. */
function commandEnvironment(config: WorkerConfig): NodeJS.ProcessEnv {
  const models = Object.values(config.models)
  const signsWithAws = models.some(({ provider, apiKey }) => provider === 'bedrock' && !apiKey)
  const isKey = ([name, value]: [string, string | undefined]): boolean =>
    isModelKey(name, config) ||
    models.some(({ apiKey }) => apiKey === value) ||
    (signsWithAws && AWS_CREDENTIALS.test(name))
  return Object.fromEntries(Object.entries(process.env).filter((variable) => !isKey(variable)))
}

export function sessionConfig(config: WorkerConfig): SessionConfig {
  const env = commandEnvironment(config)
  const common = { permissions: { default: 'ask' }, sessionStore: new FileSessionStore(config.storeDir) } as const
  // Inside the session's own folder, so that it is deleted with the session.
  const seenFolderOf = (sessionId: string): string => join(config.storeDir, sessionId, 'seen')

  if (config.agent.id === 'tour') {
    const folder = config.tourFolder ?? join(config.storeDir, 'sample.project')
    return {
      ...common,
      modes: [ask],
      agentFactory: (id, _, session) =>
        createTour(createWorkplace({ cwd: folder, env, session, hiddenPaths: [], seenFolder: seenFolderOf(id) })),
    }
  }

  const definition = definitionOf(config.agent)
  const agentFactory: AgentFactory = (id, { cwd }, session) => {
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`The folder ${cwd} does not exist.`)
    const place = createWorkplace({ cwd, env, session, hiddenPaths: config.hiddenPaths, seenFolder: seenFolderOf(id) })
    return createAssistant(definition, config, place)
  }
  const modes = definition.readOnly ? [{ ...ask, name: 'Review', readOnly: true }] : [ask, plan]
  return { ...common, modes, options: modelOptions(config), agentFactory }
}
