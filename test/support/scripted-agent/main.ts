import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import type { Flags, Step } from '../scripted-agent.ts'
import { all, find, remove, save, type Session } from './sessions.ts'
import { Run, running, text } from './steps.ts'
import { flags, send, serve } from './wire.ts'

const open = new Set<string>()
let initializeParams: object

const has = (capability: NonNullable<Flags['without']>[number]) =>
  flags.without?.includes(capability) ? undefined : {}
const hasLoginFile = () => !flags.loginFile || existsSync(flags.loginFile)
const loggedInAtStart = hasLoginFile()
const loggedIn = () => (flags.staleLogin ? loggedInAtStart : hasLoginFile())
const logIn = () => writeFileSync(flags.loginFile!, '')
const blank = (sessionId: string, cwd: string): Session => ({
  sessionId,
  cwd,
  updatedAt: new Date().toISOString(),
  prompts: [],
  history: [],
  options: {},
})

function configOptions({ options }: Session) {
  const select = (id: string, name: string, values: Record<string, string>) => ({
    id,
    name,
    category: id,
    type: 'select',
    currentValue: options[id],
    options: Object.entries(values).map(([value, name]) => ({ value, name })),
  })
  return [
    select('mode', 'Mode', { default: 'Ask first', plan: 'Plan', auto: 'Auto' }),
    select('model', 'Model', { small: 'Small', large: 'Large' }),
    { id: 'fast', name: 'Fast', type: 'boolean', currentValue: options.fast },
  ]
}

function requireLogin() {
  if (!loggedIn()) throw { code: -32000, message: 'Authentication required' }
}

function openSession(session: Session, method: string, params: object) {
  requireLogin()
  open.add(session.sessionId)
  session.opened = { method, params }
  if (flags.modes) session.options = { mode: 'auto', model: 'small', fast: false }
  save(session)
  return flags.modes ? { configOptions: configOptions(session) } : {}
}

function scriptIn(prompt: string): Step[] {
  for (const { index } of prompt.matchAll(/^\[/gm)) {
    try {
      return JSON.parse(prompt.slice(index))
    } catch {}
  }
  return flags.otherwise ?? [{ say: `You said: ${prompt}` }]
}

async function prompt({ sessionId, prompt: blocks }: any) {
  requireLogin()
  const session = find(sessionId)
  if (!open.has(sessionId)) throw { code: -32002, message: `Session ${sessionId} is not open` }
  const said = blocks.flatMap((block: any) => block.text ?? []).join('\n')
  const { pid, argv, env } = process
  const run = new Run(session, {
    context: [...session.prompts],
    prompt: blocks,
    session: { sessionId, cwd: session.cwd, ...session.options, ...session.opened },
    process: { pid, argv: argv.slice(3), cwd: process.cwd(), env },
    initialize: initializeParams,
  })
  const message = { sessionUpdate: 'user_message_chunk', content: text(said) }
  session.prompts.push(said)
  session.title ??= said.split('\n')[0].slice(0, 60)
  if (flags.echo) await run.update(message)
  else session.history.push(message)
  save(session)
  running.set(sessionId, run)
  try {
    await run.steps(scriptIn(said))
  } finally {
    running.delete(sessionId)
    session.updatedAt = new Date().toISOString()
    save(session)
    setImmediate(() => void new Run(session, run.reports).steps(run.later))
  }
  if (run.cancelled && typeof run.onCancel === 'number') throw { code: run.onCancel, message: 'Request cancelled' }
  return run.response ?? { stopReason: run.cancelled ? 'cancelled' : 'end_turn' }
}

const methods: Record<string, (params: any) => unknown> = {
  initialize(params) {
    initializeParams = params
    return {
      protocolVersion: 1,
      agentInfo: { name: 'scripted-agent', title: 'Scripted agent', version: '1.0.0' },
      agentCapabilities: {
        loadSession: Boolean(has('load')),
        promptCapabilities: {
          image: Boolean(has('image')),
          audio: true,
          embeddedContext: true,
        },
        mcpCapabilities: { http: Boolean(has('http')) },
        sessionCapabilities: Object.fromEntries(
          (['resume', 'list', 'close', 'delete', 'title', 'systemPrompt', 'additionalDirectories'] as const).map(
            (name) => [name, has(name)],
          ),
        ),
        auth: flags.loginFile ? { status: has('authStatus'), logout: {} } : {},
      },
      authMethods: flags.loginFile && [
        { id: 'login', name: 'Log in' },
        { id: 'terminal', name: 'Log in from a terminal', type: 'terminal', args: ['--login'] },
      ],
    }
  },
  authenticate: logIn,
  logout: () => rmSync(flags.loginFile!),
  'auth/status': () =>
    loggedIn() ? { state: 'authenticated', accounts: [{ label: 'Test account' }] } : { state: 'unauthenticated' },
  async 'session/new'(params) {
    const session = blank(randomUUID(), params.cwd)
    const state = openSession(session, 'session/new', params)
    await new Run(session).steps(flags.beforeNew ?? [])
    return { sessionId: session.sessionId, ...state }
  },
  async 'session/load'(params) {
    const { sessionId } = params
    const session = find(sessionId, true)
    const state = openSession(session, 'session/load', params)
    const replay = async () => {
      for (const update of session.history.slice())
        await send({ method: 'session/update', params: { sessionId, update } })
    }
    if (flags.lateReplay) setTimeout(() => void replay(), 5)
    else await replay()
    return state
  },
  'session/resume': (params) => openSession(find(params.sessionId, true), 'session/resume', params),
  'session/list'({ cwd, cursor }) {
    const matching = all().filter((session) => !cwd || session.cwd === cwd)
    const start = Number(cursor ?? 0)
    const end = start + (flags.pageSize ?? 2)
    const sessions = matching
      .slice(start, end)
      .map(({ sessionId, cwd, title, updatedAt }) => ({ sessionId, cwd, title, updatedAt }))
    return { sessions, nextCursor: end < matching.length ? `${end}` : undefined }
  },
  'session/close': ({ sessionId }) => void open.delete(sessionId),
  'session/delete': ({ sessionId }) => remove(sessionId),
  'session/set_title': ({ sessionId, title }) => ({ title: (find(sessionId).title = title) }),
  'session/set_mode': ({ sessionId, modeId }) => void (find(sessionId).options.mode = modeId),
  'session/set_config_option'({ sessionId, configId, value }) {
    find(sessionId).options[configId] = value
    return { configOptions: configOptions(find(sessionId)) }
  },
  'session/prompt': prompt,
  'session/cancel': ({ sessionId }) => running.get(sessionId)?.cancel(),
}

async function startChildren(file: string) {
  const start = async (detached: boolean) => {
    const child = spawn('sh', ['-c', 'trap "" TERM HUP; echo; exec sleep 600'], {
      detached,
      stdio: ['ignore', 'pipe', 'ignore'],
    })
    await once(child.stdout, 'data')
    return child.pid
  }
  writeFileSync(file, JSON.stringify([await start(false), await start(true)]))
}

if (process.argv.includes('--login')) {
  logIn()
  console.log('Logged in.')
} else {
  if (flags.stubborn) {
    process.on('SIGTERM', () => {})
    // Bounded, so that a test that fails leaves nothing behind for good.
    setTimeout(() => process.exit(0), 600_000)
  }
  if (flags.children) await startChildren(flags.children)
  await new Run(blank('', process.cwd())).steps(flags.atStart ?? [])
  let latest: Promise<unknown> = Promise.resolve()
  serve((method, params) => {
    if (flags.hangOn?.includes(method)) return new Promise(() => {})
    if (flags.failOn?.includes(method))
      throw { code: -32603, message: 'Internal error', data: { details: `${method} broke` } }
    if (flags.answers && method in flags.answers) return flags.answers[method]
    if (!Object.hasOwn(methods, method)) throw { code: -32601, message: `Method not found: ${method}` }
    if (!flags.serial || method === 'session/cancel') return methods[method]!(params)
    return (latest = latest.catch(() => {}).then(() => methods[method]!(params)))
  })
}
