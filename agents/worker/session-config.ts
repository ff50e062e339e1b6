import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { NewSessionRequest } from '@agentclientprotocol/sdk'
import { isModelKey } from '../../common/providers.ts'
import type { WorkerConfig, WorkerSession } from '../../common/worker-config.ts'
import {
  type AgentFactory,
  FileSessionStore,
  type Mode,
  type SessionConfig,
  type SessionHandle,
} from '../bridge/index.ts'
import { createWorkplace, startProgram, type Workplace } from '../tools/index.ts'
import { createTour } from '../tour/index.ts'
import { createAssistant } from './assistant.ts'
import { definitionOf } from './definitions.ts'
import { modelOptions } from './model-choice.ts'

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

const fromWeft = ({ _meta }: NewSessionRequest): WorkerSession => _meta?.weft ?? {}

const startMcpServer: SessionConfig['startMcpServer'] = ({ command, args, cwd, env }, params, closed) => {
  const { commands } = fromWeft(params)
  return startProgram(
    [command, ...args],
    { cwd, env: { ...env, ...commands?.env }, prefix: commands?.prefix ?? [] },
    closed,
  )
}

export function sessionConfig(config: WorkerConfig): SessionConfig {
  const env = commandEnvironment(config)
  const sessionStore = new FileSessionStore(config.storeDir)
  const common = { permissions: { default: 'ask' }, sessionStore, startMcpServer } as const

  function workplaceOf(id: string, cwd: string, { commands }: WorkerSession, session: SessionHandle): Workplace {
    // Inside the session's own folder, so that it is deleted with the session.
    const seenFolder = join(config.storeDir, id, 'seen')
    const origin = { cwd, env: { ...env, ...commands?.env }, prefix: commands?.prefix ?? [] }
    return createWorkplace({ ...origin, session, hiddenPaths: config.hiddenPaths, seenFolder })
  }

  if (config.agent.id === 'tour') {
    const folder = config.tourFolder ?? join(config.storeDir, 'sample.project')
    const agentFactory: AgentFactory = (id, params, session) =>
      createTour(workplaceOf(id, folder, fromWeft(params), session))
    return { ...common, modes: [ask], agentFactory }
  }

  const definition = definitionOf(config.agent)
  const agentFactory: AgentFactory = (id, params, session) => {
    const { cwd } = params
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`The folder ${cwd} does not exist.`)
    return createAssistant(definition, config, fromWeft(params), workplaceOf(id, cwd, fromWeft(params), session))
  }
  const modes = definition.readOnly ? [{ ...ask, name: 'Review', readOnly: true }] : [ask, plan]
  return { ...common, modes, options: (choices) => modelOptions(config, choices.model), agentFactory }
}
