import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import { ModelSettings, Provider } from '../settings.ts'
import { call, nothing, result } from './declare.ts'

const { String, NonEmptyString, optional } = Schema

export interface ModelInfo {
  readonly name: string
  readonly settings: ModelSettings
  /** The address in use, when settings or the environment name one. */
  readonly endpoint?: string
  /** A standard key in the environment offers this model. Settings do not have it. */
  readonly fromEnvironment: boolean
  /** Where its key comes from. The key itself never reaches the window. */
  readonly key: 'stored' | 'variable' | 'missing' | 'none'
  /** The variable that holds the key, or that could. */
  readonly keyVariable?: string
}

export interface ModelList {
  readonly models: readonly ModelInfo[]
  readonly defaultModel?: string
  /** Whether a stored key outlives this process. */
  readonly hasKeychain: boolean
}

/** A model as a form has it. Without `key`, the one that it has already is used. */
const draft = { name: NonEmptyString, model: ModelSettings, key: optional(NonEmptyString) }

export const ModelsContract = RpcGroup.make(
  call('models.list', {}, result<ModelList>()),
  call('models.save', draft, nothing),
  call('models.remove', { name: String }, nothing),
  call('models.forgetKey', { name: String }, nothing),
  /** Has the bundled worker put one short prompt to the model, saved or not, and gives the answer. */
  call('models.test', draft, result<string>()),
  /** The ids of a provider's models in the bundled catalogue. */
  call('models.known', { provider: Provider, baseUrl: optional(String) }, result<readonly string[]>()),
  /** The ids of the models that an OpenAI-compatible server on this machine has. */
  call('models.local', { baseUrl: String }, result<readonly string[]>()),
)
