import { Effect, Schema } from 'effect'
import { type ModelInfo, ModelsContract } from '../../common/contract/models.ts'
import { WeftError } from '../../common/errors.ts'
import { isLoopback, needsKey } from '../../common/providers.ts'
import { ModelSettings } from '../../common/settings.ts'
import { TerminalEnvironment } from '../processes/index.ts'
import { BLANK, Secrets, SettingsFile } from '../settings/index.ts'
import { knownModels } from './known-models.ts'
import { availableModels, type Environment, keyVariablesFor, resolveModels, secretName } from './resolve.ts'
import { ModelTrial } from './trial.ts'

const TEST_TIMEOUT = '90 seconds'
const LOCAL_TIMEOUT_MS = 3000

const FIELDS = Object.keys(ModelSettings.fields) as (keyof ModelSettings)[]
const decodeLocalModels = Schema.decodeUnknownSync(
  Schema.Struct({ data: Schema.Array(Schema.Struct({ id: Schema.String })) }),
)

function keyOf(
  name: string,
  model: ModelSettings,
  env: Environment,
  stored: Environment,
): Pick<ModelInfo, 'key' | 'keyVariable'> {
  if (stored[secretName(name, model)]) return { key: 'stored' }
  const variables = keyVariablesFor(model, env)
  const keyVariable = variables.find((variable) => env[variable]?.trim())
  return keyVariable
    ? { key: 'variable', keyVariable }
    : { key: needsKey(model) ? 'missing' : 'none', keyVariable: variables[0] }
}

/** A key goes into a header, and an error about that header would quote it. */
const checkKey = (key: string | undefined): Effect.Effect<void, WeftError> =>
  key && !/^[!-~]+$/.test(key)
    ? Effect.fail(new WeftError({ message: 'This key has a space or a character that no key has. Copy it again.' }))
    : Effect.void

const localModels = (baseUrl: string): Effect.Effect<readonly string[], WeftError> =>
  Effect.tryPromise({
    async try() {
      if (!isLoopback(baseUrl)) throw new Error('not local')
      const response = await fetch(baseUrl.replace(/\/*$/, '/models'), {
        redirect: 'error',
        signal: AbortSignal.timeout(LOCAL_TIMEOUT_MS),
      })
      return decodeLocalModels(await response.json()).data.map(({ id }) => id)
    },
    catch: () => new WeftError({ message: `No server on this machine lists its models at ${baseUrl}.` }),
  })

export const ModelsHandlers = ModelsContract.toLayer(
  Effect.gen(function* () {
    const file = yield* SettingsFile
    const secrets = yield* Secrets
    const terminal = yield* TerminalEnvironment
    const agents = yield* ModelTrial
    const savedModel = (name: string): Effect.Effect<ModelSettings | undefined> =>
      Effect.map(file.current, ({ settings: { models = {} } }) =>
        Object.hasOwn(models, name) ? models[name] : undefined,
      )

    /** The window sees an address with any secret in it blanked. Sent back as it was seen, it means the saved one. */
    const unblanked = Effect.fnUntraced(function* (name: string, model: ModelSettings) {
      if (!model.baseUrl?.includes(BLANK)) return model
      const baseUrl = (yield* savedModel(name))?.baseUrl
      if (baseUrl && secrets.redactor.text(baseUrl) === model.baseUrl) return { ...model, baseUrl }
      return yield* new WeftError({ message: `Type the address again in place of ${BLANK}.` })
    })

    return {
      'models.list': Effect.fnUntraced(function* () {
        const { settings } = yield* file.current
        const [env, stored] = [yield* terminal.withKeys(), yield* secrets.stored]
        const resolved = resolveModels(settings, env, stored)
        const models = availableModels(settings, env).map(([name, model]): ModelInfo => ({
          name,
          settings: model,
          endpoint: resolved.models[name]?.baseUrl,
          fromEnvironment: !Object.hasOwn(settings.models ?? {}, name),
          ...keyOf(name, model, env, stored),
        }))
        return {
          models,
          defaultModel: resolved.defaultModel,
          hasKeychain: yield* secrets.durable,
        }
      }),

      'models.save': Effect.fnUntraced(function* ({ name, key, ...draft }) {
        yield* checkKey(key)
        const [saved, model] = [yield* savedModel(name), yield* unblanked(name, draft.model)]
        if (key) yield* secrets.set(secretName(name, model), key)
        // Field by field, so that comments inside the entry stay.
        const changes = FIELDS.filter((field) => model[field] !== saved?.[field]).map((field) => ({
          path: ['models', name, field],
          value: model[field],
        }))
        yield* file.update(() => (saved ? changes : [{ path: ['models', name], value: model }]))
        if (saved && secretName(name, saved) !== secretName(name, model))
          yield* secrets.set(secretName(name, saved), undefined)
      }),

      'models.remove': Effect.fnUntraced(function* ({ name }) {
        const saved = yield* savedModel(name)
        if (!saved) return
        yield* file.update(({ defaultModel }) => [
          { path: ['models', name] },
          ...(defaultModel === name ? [{ path: ['defaultModel'] }] : []),
        ])
        yield* secrets.set(secretName(name, saved), undefined)
      }),

      'models.forgetKey': Effect.fnUntraced(function* ({ name }) {
        const saved = yield* savedModel(name)
        if (saved) yield* secrets.set(secretName(name, saved), undefined)
      }),

      'models.test': Effect.fnUntraced(function* ({ name, key, ...draft }) {
        yield* checkKey(key)
        secrets.redactor.add(key)
        const model = yield* unblanked(name, draft.model)
        const stored = key ? { [secretName(name, model)]: key } : yield* secrets.stored
        const models = resolveModels(
          { models: { [name]: model }, defaultModel: name },
          yield* terminal.withKeys(),
          stored,
        )
        const message = `The model has not answered in ${TEST_TIMEOUT}. A local one may still be loading: try again.`
        const answer = yield* agents
          .trial(models, 'Say hello in five words or fewer.')
          .pipe(Effect.timeoutOrElse({ duration: TEST_TIMEOUT, orElse: () => Effect.fail(new WeftError({ message })) }))
        return secrets.redactor.text(answer).trim().slice(0, 200)
      }),

      'models.known': (provider) => Effect.promise(() => knownModels(provider)),

      'models.local': ({ baseUrl }) => localModels(baseUrl),
    }
  }),
)
