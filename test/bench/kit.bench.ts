// The CPU that a flood of chunks costs the kit, against the least that any reader of the same pipe must spend.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { Effect, Stream } from 'effect'
import { connectAgent } from '../../main/kit/index.ts'
import { blocks } from '../support/kit.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { medians, report } from './measure.ts'

const CHUNKS = 200_000
const prompt = blocks(script({ say: 'word number {n} ', times: CHUNKS }))
const agent = scriptedAgent()
const cwd = process.cwd()

async function cpuMs(work: () => Promise<unknown>) {
  const start = process.cpuUsage()
  await work()
  const { user, system } = process.cpuUsage(start)
  return (user + system) / 1000
}

function readline() {
  const child = spawn(agent.command, agent.args)
  const send = (id: number, method: string, params: object) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`)
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { id, result } = JSON.parse(line)
    if (id === 1) send(2, 'session/prompt', { sessionId: result.sessionId, prompt })
    if (id === 2) child.stdin.end()
  })
  send(1, 'session/new', { cwd })
  return new Promise((resolve) => child.on('close', resolve))
}

const kit = (method: 'prompt' | 'promptParts') =>
  Effect.gen(function* () {
    const connection = yield* connectAgent('flood', { cwd, env: {}, providers: [{ agent: 'flood', ...agent }] })
    const session = yield* connection.newSession()
    const parts = yield* Stream.runCount(session[method](prompt))
    if (parts < CHUNKS) throw new Error(`Only ${parts} parts arrived.`)
  }).pipe(Effect.scoped, Effect.runPromise)

const cpu = await medians(3, {
  readline: () => cpuMs(readline),
  parts: () => cpuMs(() => kit('promptParts')),
  events: () => cpuMs(() => kit('prompt')),
})
report('200,000 chunks, CPU: readline and JSON.parse', cpu.readline, 'ms')
report('200,000 chunks, CPU: the kit', cpu.parts, 'ms')
report('200,000 chunks, CPU: the kit, with events', cpu.events, 'ms')
report('The kit against readline', cpu.parts / cpu.readline, 'x')
