import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import schema from '@agentclientprotocol/sdk/schema/v1/schema.json' with { type: 'json' }
import { Ajv2020 } from 'ajv/dist/2020.js'
import { expect, onTestFinished } from 'vitest'

const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $id: 'acp', $defs: schema.$defs })

function problemsWith(method: string, role: RegExp, value: unknown) {
  // An extension has no schema.
  if (method.startsWith('_')) return []
  const name = Object.entries<any>(schema.$defs).find(
    ([key, definition]) => definition['x-method'] === method && role.test(key),
  )?.[0]
  return name && ajv.validate(`acp#/$defs/${name}`, value)
    ? []
    : [`${method}: ${ajv.errorsText()} in ${JSON.stringify(value)}`]
}

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'weft-bridge-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }))
  return folder
}

export const text = (words: string) => ({ type: 'text' as const, text: words })

export type Answer = (request: acp.RequestPermissionRequest, signal: AbortSignal) => string | Promise<string>

/** An ACP client that records what an agent sends, and fails the test if any of it breaks the v1 schema. */
class Client {
  updates: any[] = []
  readonly asked: any[] = []
  /** The option to pick for each permission request. */
  answer: Answer = () => 'allow_once'
  /** The `_meta` of each answer to a permission request. */
  answerMeta?: Record<string, unknown>
  /** What the user enters in a form. Without it, they decline. */
  fillIn?: (request: any) => Record<string, string>
  readonly connection: acp.ClientConnection
  handshake!: acp.InitializeResponse
  sessionId = ''
  readonly #waiting = new Set<() => void>()

  constructor({ readable, writable }: acp.Stream) {
    const methods = new Map<unknown, string>()
    const problems: string[] = []
    const tap = (see: (message: any) => void) =>
      new TransformStream({
        transform(message, next) {
          see(JSON.parse(JSON.stringify(message)))
          next.enqueue(message)
        },
      })
    const outgoing = tap(({ id, method }) => method && methods.set(id, method))
    outgoing.readable.pipeTo(writable).catch(() => {})
    const incoming = tap(({ id, method, params, result }) => {
      if (method) problems.push(...problemsWith(method, /(Request|Notification)$/, params))
      else if (result !== undefined) problems.push(...problemsWith(methods.get(id)!, /Response$/, result))
      if (method === 'session/update') this.updates.push(params.update)
      if (method === 'session/request_permission') this.asked.push(params)
      for (const check of this.#waiting) check()
    })
    this.connection = acp
      .client()
      .onNotification('session/update', () => {})
      .onRequest('session/request_permission', async ({ params, signal }) => {
        const optionId = await this.answer(params, signal)
        if (optionId === 'cancelled') return { outcome: { outcome: 'cancelled' } }
        return { outcome: { outcome: 'selected', optionId }, _meta: this.answerMeta }
      })
      .onRequest('elicitation/create', ({ params }) =>
        this.fillIn ? { action: 'accept', content: this.fillIn(params) } : { action: 'decline' },
      )
      .connect({ readable: readable.pipeThrough(incoming), writable: outgoing.writable })
    onTestFinished(() => {
      this.connection.close()
      expect(problems).toEqual([])
    })
  }

  async initialize(request: Partial<acp.InitializeRequest> = {}) {
    this.handshake = await this.request('initialize', { protocolVersion: 1, ...request })
    return this
  }

  /** A request about the current session, unless `params` names another. */
  request(method: string, params: object = {}): Promise<any> {
    return this.connection.agent.request(method, { sessionId: this.sessionId, ...params })
  }

  async open(cwd = tmpdir(), mcpServers: acp.McpServer[] = [], _meta?: object) {
    const response = await this.request('session/new', { cwd, mcpServers, _meta })
    this.sessionId = response.sessionId
    return response
  }

  async reopen(method: 'load' | 'resume', sessionId: string, cwd = tmpdir()) {
    this.sessionId = sessionId
    this.updates = []
    return this.request(`session/${method}`, { cwd, mcpServers: [] })
  }

  prompt(prompt: string | acp.ContentBlock[]) {
    this.updates = []
    return this.request('session/prompt', { prompt: typeof prompt === 'string' ? [text(prompt)] : prompt })
  }

  cancel() {
    return this.connection.agent.notify('session/cancel', { sessionId: this.sessionId })
  }

  /** Settles once something that the agent has sent makes the condition true. */
  until(condition: () => unknown) {
    return new Promise<void>((resolve) => {
      const check = () => condition() && this.#waiting.delete(check) && resolve()
      this.#waiting.add(check)
      check()
    })
  }

  of(kind: string) {
    return this.updates.filter((update) => update.sessionUpdate === kind)
  }

  said(kind = 'agent_message_chunk') {
    return this.of(kind)
      .map(({ content }) => content.text ?? '')
      .join('')
  }

  /** The calls since the last prompt, each with its updates applied and the text of its content as `output`. */
  get calls(): any[] {
    return this.of('tool_call').map((call) => {
      const merged = Object.assign(
        {},
        call,
        ...this.of('tool_call_update').filter(({ toolCallId }) => toolCallId === call.toolCallId),
      )
      return { ...merged, output: merged.content?.map((item: any) => item.content?.text ?? '').join('') }
    })
  }
}

/** Connects to an app in this process. */
export function connectTo(app: acp.AgentApp, request?: Partial<acp.InitializeRequest>) {
  const [toAgent, toClient] = [new TransformStream(), new TransformStream()]
  const connection = app.connect({ readable: toAgent.readable, writable: toClient.writable })
  onTestFinished(() => connection.close())
  return new Client({ readable: toClient.readable, writable: toAgent.writable }).initialize(request)
}

/** Starts a Node program that serves ACP, and keeps what it writes. */
export async function startProgram(
  args: string[],
  request?: Partial<acp.InitializeRequest>,
  env: NodeJS.ProcessEnv = {},
) {
  const child = spawn(process.execPath, args, {
    env: { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true', ...env },
  })
  const written = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (data) => (written[name] += data))
  onTestFinished(() => kill(child))
  const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream)
  return { child, written, client: await new Client(stream).initialize(request) }
}

export async function kill(child: ChildProcess) {
  if (child.kill('SIGKILL')) await once(child, 'exit')
}
