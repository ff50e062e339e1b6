import { withAddress } from '../../common/providers.ts'
import type { Provider } from '../../common/settings.ts'
import type { WorkerModel } from '../../common/worker-config.ts'
import { anthropicConnection } from './anthropic/connection.ts'
import { bedrockConnection } from './bedrock.ts'
import { chatConnection } from './chat/connection.ts'
import type { Connection } from './connection.ts'
import { geminiConnection } from './gemini/connection.ts'
import { responsesConnection } from './responses/connection.ts'

/** None retries by itself: that would be a silent wait. */
const connectors: Record<Provider, (model: WorkerModel) => Connection | Promise<Connection>> = {
  anthropic: anthropicConnection,
  bedrock: bedrockConnection,
  google: geminiConnection,
  openai: responsesConnection,
  'openai-compatible': chatConnection,
}

/** Sessions share a model's connection. */
const connections = new WeakMap<WorkerModel, Connection | Promise<Connection>>()

export async function connect(model: WorkerModel): Promise<Connection> {
  const connection = connections.get(model) ?? connectors[model.provider](withAddress(model))
  connections.set(model, connection)
  return connection
}
