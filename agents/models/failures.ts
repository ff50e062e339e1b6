import { RequestError } from '@agentclientprotocol/sdk'
import { ContextWindowOverflowError } from '@strands-agents/sdk'
import { needsKey, providers } from '../../common/providers.ts'
import type { WorkerModel } from '../../common/worker-config.ts'
import { BadAnswer, BROKEN_OFF } from './http.ts'

const INTERNAL_ERROR = -32603
const OVERFLOW = /context[ _](length|size|window)|too many tokens|maximum number of tokens|(prompt|input) is too long/i
const BAD_KEY = /API key not valid|API_KEY_INVALID|security token.*(invalid|expired)/i
const NO_CREDIT = /insufficient_quota|credit balance|insufficient (credits|balance)/i

const ABOUT_EFFORT =
  /reasoning[._ ](effort|summar)|'reasoning'|thinking[._ ]?(type|level|budget|config)|adaptive|output_config|\beffort\b|support thinking/i
const ABOUT_IMAGES = /image|multi-?modal|\bvision\b/i

/** An error inside a stream has no status of its own. These are the ones that it would have had. */
const STATUS_BY_NAME: [RegExp, number][] = [
  [/rate_limit|ThrottlingException|ModelThrottledError/i, 429],
  [
    /overloaded|\b(server|api|timeout)_error|(InternalServer|ServiceUnavailable|ModelStreamError|ModelTimeout)Exception/i,
    500,
  ],
]

/** What tells the app whether to wait and go on by itself. */
interface Details {
  readonly fix?: 'models'
  readonly kind?: 'login' | 'limit' | 'network'
  readonly resetsAt?: string
}

const failure = (message: string, details: Details): RequestError =>
  new RequestError(INTERNAL_ERROR, message, { message, ...details })

/** An error that the Models page can put right. The app sends the user there. */
export const modelsProblem = (message: string, kind?: Details['kind']): RequestError =>
  failure(message, { fix: 'models', kind })

function keyAdvice({ provider, apiKeyEnv }: WorkerModel): string {
  const variable = apiKeyEnv ?? providers[provider].keyVariables[0]
  return `in Settings → Models${variable ? `, or set ${variable}` : ''}`
}

export function assertUsable(name: string, model: WorkerModel): void {
  const { provider, baseUrl, apiKey } = model
  if (provider === 'openai-compatible' ? !baseUrl : baseUrl && !URL.canParse(baseUrl)) {
    throw modelsProblem(
      `The model "${name}" needs the address of its server, such as http://127.0.0.1:11434/v1. Set its baseUrl in Settings → Models.`,
    )
  }
  if (needsKey(model) && !apiKey)
    throw modelsProblem(`The model "${name}" has no API key. Add one ${keyAdvice(model)}.`)
}

interface Thrown extends Error {
  readonly status?: number
  readonly code?: unknown
  readonly headers?: Headers
  readonly $metadata?: { readonly httpStatusCode?: number }
}

/** A gateway that has already answered 200 gives the real status as the code of an error in the stream. */
const statusOf = ({ status, $metadata, code }: Thrown): number | undefined =>
  status ?? $metadata?.httpStatusCode ?? (typeof code === 'number' && code >= 400 && code < 600 ? code : undefined)

export interface Diagnosis {
  readonly error: Error
  /** Set when trying again may help: what to tell the user meanwhile, and how long the provider wants us to wait. */
  readonly retry?: { readonly reason: string; readonly afterMs?: number }
  /** Set, to the provider's words, when it may take the same request without a reasoning effort. */
  readonly refusesEffort?: string
  /** The same, without its images. */
  readonly refusesImages?: string
}

/** Turns whatever a provider's client has thrown into a message that says what to do. */
export function diagnose(thrown: unknown, name: string, model: WorkerModel): Diagnosis {
  const chain: Thrown[] = []
  for (let link = thrown; link instanceof Error; link = link.cause) chain.push(link)
  const names = chain.map((link) => `${link.name} ${String(link.code)}`).join(' ')
  const status =
    chain.map(statusOf).find((one) => one && one >= 400) ?? STATUS_BY_NAME.find(([name]) => name.test(names))?.[1] ?? 0
  const full = chain.findLast((link) => link.message)?.message ?? String(thrown)
  const said = (model.apiKey ? full.replaceAll(model.apiKey, '[key]') : full).slice(0, 600)
  const clues = chain.map((link) => `${link.name} ${String(link.code)} ${link.message}`).join(' ')
  const place = model.baseUrl ?? providers[model.provider].name
  const fix = (message: string, kind?: Details['kind']): Diagnosis => ({ error: modelsProblem(message, kind) })
  // OpenRouter refuses an image with 404, and llama.cpp with 500. A model's id may have "vision" in it.
  const isAboutImages = [400, 404, 422, 500].includes(status) && ABOUT_IMAGES.test(said.replaceAll(model.model, ''))

  if (chain.some((link) => link instanceof BadAnswer)) {
    const reason = `The model "${name}" failed: ${said}`
    return { error: new Error(`${reason}. Try again in other words, or choose another model.`), retry: { reason } }
  }

  if (status === 401 || status === 403 || BAD_KEY.test(clues)) {
    const problem = model.apiKey
      ? `refused the API key of the model "${name}". Check the key`
      : `needs an API key for the model "${name}". Add one`
    return fix(`${place} ${problem} ${keyAdvice(model)}. It said: ${said}`, 'login')
  }
  if (clues.includes('CredentialsProviderError')) {
    return fix(
      `The model "${name}" has no AWS credentials. Log in with the AWS CLI, or add a Bedrock API key ${keyAdvice(model)}.`,
    )
  }
  if (status === 402 || NO_CREDIT.test(clues))
    return fix(
      `The account behind the model "${name}" is out of credit. Add some, or choose another model. ${place} said: ${said}`,
    )
  if (isAboutImages && !OVERFLOW.test(clues))
    return { error: new Error(`The model "${name}" failed: ${said}`), refusesImages: said }
  if (status === 429 || status >= 500) {
    const reason = status >= 500 ? `${place} is overloaded or failing` : `The rate limit of ${place} is reached`
    const seconds = Number(chain.find((link) => link.headers)?.headers?.get('retry-after') ?? Number.NaN)
    const wait = seconds > 0 ? `${Math.ceil(seconds)} s` : 'a minute'
    const resetsAt = seconds > 0 ? new Date(Date.now() + seconds * 1000).toISOString() : undefined
    const error = failure(
      `${reason}. Wait ${wait} and try again, or choose another model. It said: ${said}`,
      status === 429 ? { kind: 'limit', resetsAt } : {},
    )
    return { error, retry: { reason, afterMs: seconds >= 0 ? seconds * 1000 : undefined } }
  }
  if (thrown instanceof ContextWindowOverflowError || OVERFLOW.test(clues)) {
    return {
      error: new ContextWindowOverflowError(
        `This does not fit in the context of the model "${name}". Send less, or choose a model with a larger context. It said: ${said}`,
      ),
    }
  }
  if (status === 404)
    return fix(
      `${place} does not know the model "${model.model}". Check its id and address in Settings → Models. It said: ${said}`,
    )
  if (!status && /fetch failed|Connection error|timed out/i.test(clues)) {
    return fix(
      `${place} cannot be reached (${said}). Check that the server is running and the network is up, and its address in Settings → Models.`,
      'network',
    )
  }
  if (clues.includes('terminated') || clues.includes(BROKEN_OFF)) {
    const message = `The connection to ${place} broke in the middle of the answer. Try again.`
    return { error: failure(message, { kind: 'network' }) }
  }
  const refusesEffort = (status === 400 || status === 422) && ABOUT_EFFORT.test(said) ? said : undefined
  return { error: new Error(`The model "${name}" failed: ${said}`), refusesEffort }
}
