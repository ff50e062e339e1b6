import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Api, formats, type Reply, type Said, serverSentEvent } from './mock-model/formats.ts'
import { refusalOf, signatureFor } from './mock-model/refusals.ts'
import { findTool, fitCall, type OfferedTool, standardScripts, type Step } from './mock-model/scripts.ts'

export { shell, type Step } from './mock-model/scripts.ts'

export interface MockRequest {
  api: Api
  model: string
  /** Unset for a request on the side, such as one for a title or a summary. */
  script?: string
  /** How many tool results follow the prompt that names the script, and their text. */
  step: number
  results: string[]
  /** Every user message in the request, as JSON text. */
  prompts: string[]
  tools: string[]
  headers: IncomingHttpHeaders
  raw: string
  body: any
}

/** Steps by the number of tool results so far, or a function that decides for each request. */
export type Script = Step[] | ((request: MockRequest) => Step)

export interface MockOptions {
  /** The folder that the standard scripts read and write in. */
  dir: string
  scripts?: Record<string, Script>
  /** Answers the requests that name no script or offer no tools. */
  aside?: (request: MockRequest) => Step
  port?: number
  /** Refuses the requests that the real API would, and signs thinking as Claude does. */
  strict?: boolean
}

const titleFor = ({ raw }: MockRequest): Step => ({
  text: /"title\\?"/.test(raw) ? '{"title":"Mock title"}' : 'Mock title',
})

/** Every tool call has one result, so the results tell how far a script has come. */
function stepAfter(steps: Step[], results: number) {
  let seen = 0
  return steps.find((step) => (seen += step.calls?.length || 1) > results) ?? steps.at(-1)!
}

function sendJson(response: ServerResponse, status: number, value: unknown, headers?: Record<string, string>) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value))
}

function sendError(response: ServerResponse, { status, message, code, headers }: NonNullable<Step['error']>) {
  const type = { 401: 'authentication_error', 429: 'rate_limit_error' }[status] ?? 'invalid_request_error'
  sendJson(response, status, { type: 'error', message, error: { type, code: code ?? status, message } }, headers)
}

async function sendStream(response: ServerResponse, api: Api, reply: Reply) {
  response.writeHead(200, { 'content-type': formats[api].contentType })
  const events = reply.events?.map((event: any) => serverSentEvent(event, event.type)) ?? [
    ...formats[api].stream(reply),
  ]
  for (const [index, event] of events.entries()) {
    if (index === events.length - 2) await reply.hold
    if (response.destroyed) return
    response.write(event)
    if (reply.gap) await sleep(reply.gap)
  }
  response.end()
}

/**
 * A scripted model on loopback that speaks OpenAI chat and Responses, Anthropic, Gemini and Bedrock. It keeps no state:
 * the newest prompt that holds `LAB:<script>` picks the script. A key is good when it contains "dummy".
 */
export async function startMock({ dir, scripts = {}, aside = titleFor, port = 0, strict = false }: MockOptions) {
  const requests: MockRequest[] = []
  /** Requests for anything but a model, including those that came here as to a proxy. */
  const strays: string[] = []
  const refusals: string[] = []
  /** The answers, by path, to requests that are not for the model. */
  const pages: Record<string, unknown> = { '/v1/models': { object: 'list', data: [{ id: 'mock', object: 'model' }] } }

  function pickScript(said: Said[], tools: OfferedTool[]) {
    const named = said.map((item) => ('user' in item ? [...item.user.matchAll(/LAB:(\w+)/g)].at(-1)?.[1] : undefined))
    const at = named.findLastIndex(Boolean)
    const name = named[at]
    const isTurn = name && (name in scripts ? tools.length > 0 : findTool('shell', tools))
    const results = said.slice(Math.max(at, 0)).flatMap((item) => ('result' in item ? [item.result] : []))
    return { script: isTurn ? name : undefined, results, step: results.length }
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse) {
    const raw = await text(incoming)
    const { headers, method, url = '' } = incoming
    const path = url.split('?')[0]!
    if (/count[_-]?tokens/i.test(path)) return sendJson(response, 200, { input_tokens: 100, totalTokens: 100 })
    const page = pages[path]
    if (page) return sendJson(response, 200, typeof page === 'function' ? page() : page)
    const api = (Object.keys(formats) as Api[]).find((name) => formats[name].path.test(path))
    if (!api || method !== 'POST') {
      strays.push(`${method} ${url}`)
      return sendError(response, { status: 404, message: 'not mocked' })
    }

    const body = JSON.parse(raw)
    const { said, tools } = formats[api].read(body)
    const prompts = said.flatMap((item) => ('user' in item ? [item.user] : []))
    const model = body.model ?? path
    const request = {
      api,
      model,
      ...pickScript(said, tools),
      prompts,
      tools: tools.map(({ name }) => name),
      headers,
      raw,
      body,
    }
    requests.push(request)
    if (![headers.authorization, headers['x-api-key'], headers['x-goog-api-key']].join().includes('dummy')) {
      return sendError(response, { status: 401, message: 'mock: bad or missing key' })
    }

    const refusal = strict && refusalOf(api, body, model)
    if (refusal) {
      refusals.push(refusal)
      return sendError(response, { status: 400, message: refusal })
    }

    const script = { ...standardScripts(dir), ...scripts }[request.script ?? ''] ?? aside
    const step = typeof script === 'function' ? script(request) : stepAfter(script, request.step)
    if (step.error) return sendError(response, step.error)
    const calls = step.calls ?? (step.tool ? [fitCall(step, tools)] : [])
    const signature = strict ? signatureFor(body) : 'bW9jaw=='
    const id = `${Date.now().toString(36)}${requests.length}`
    const reply = { inputTokens: 100, ...step, calls, model, signature, id }
    if (body.stream || path.includes('stream')) await sendStream(response, api, reply)
    else sendJson(response, 200, formats[api].whole(reply))
  }

  const server = createServer((incoming, response) => void answer(incoming, response).catch(() => response.destroy()))
  server.on('connect', (incoming, socket) => {
    strays.push(`CONNECT ${incoming.url}`)
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n')
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  return {
    url,
    server,
    requests,
    strays,
    refusals,
    pages,
    /** Add to this at any time. */
    scripts,
    /** What points the bundled agents at this server: an entry for `models` in settings, and the variable that it names. */
    model: { provider: 'openai-compatible', baseUrl: `${url}/v1`, model: 'mock', apiKeyEnv: 'MOCK_KEY' } as const,
    env: { MOCK_KEY: 'dummy-mock-key' },
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}

export type Mock = Awaited<ReturnType<typeof startMock>>
