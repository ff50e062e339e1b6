import { Effect, Layer } from 'effect'
import { FileSessionBindingStoreLive } from '../kit/index.ts'
import { ModelTrial } from '../models/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { withFileLock } from '../storage/file-lock.ts'
import { Agents } from './agents.ts'
import { Connector } from './connector.ts'
import { Launcher } from './launcher.ts'
import { McpLogins } from './mcp-logins/index.ts'
import { Pool } from './pool.ts'
import { Statuses } from './statuses.ts'
import { ToolEndpoint } from './tool-endpoint.ts'

export { Agents, Statuses, ToolEndpoint }
export { catalogue } from './catalogue.ts'
export type { AgentSession } from './open-session.ts'
export type { SessionTools } from './tool-endpoint.ts'

const Bindings = Layer.unwrap(
  Effect.map(DataFolder, (data) => {
    const file = data.path('bindings.json')
    return FileSessionBindingStoreLive(file, { lock: withFileLock(file) })
  }),
)

export const AgentsLayer = Layer.effect(ModelTrial, Agents).pipe(
  Layer.provideMerge(Agents.layer),
  Layer.provideMerge(Pool.layer),
  Layer.provideMerge(Connector.layer),
  Layer.provideMerge(Layer.mergeAll(Bindings, Launcher.layer, Statuses.layer)),
  Layer.provideMerge(Layer.merge(ToolEndpoint.layer, McpLogins.layer)),
)
