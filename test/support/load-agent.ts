// An ACP agent for load tests. The prompt names the work; each takes `rate=` (updates a second) and `seed=`:
//
//   stream chunks=N [stamps=1]    history turns=N    code lines=N    line kb=N
//   diff lines=N                  output mb=N        images count=N
//
// Loading the session "history-N" replays N turns. It writes JSON-RPC by hand, so that its own cost stays out of the figures.
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setImmediate as nextTurnOfLoop, setTimeout as sleep } from 'node:timers/promises'
import { workloadOf } from './load-agent/workloads.ts'

export { lastWord } from './load-agent/workloads.ts'

/** Its entry under `agents` in settings. */
export const loadAgent = { command: process.execPath, args: [import.meta.filename] }

const send = (message: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)

const running = new Map<string, AbortController>()
let turns = 0

/** Keeps to an absolute schedule, so that a late update does not delay the rest. */
async function play(sessionId: string, prompt: string, signal?: AbortSignal) {
  const { rate, updates } = workloadOf(prompt, `p${process.pid}-${turns++}-`)
  const start = performance.now()
  let sent = 0
  for (const update of updates) {
    if (!send({ method: 'session/update', params: { sessionId, update } })) await once(process.stdout, 'drain')
    sent++
    const wait = rate > 0 ? start + (sent * 1000) / rate - performance.now() : 0
    if (wait > 0) await sleep(wait)
    else if (sent % 256 === 0) await nextTurnOfLoop()
    if (signal?.aborted) return
  }
}

const methods: Record<string, (params: any) => unknown> = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: 'load-agent', version: '1.0.0' },
    agentCapabilities: { loadSession: true, promptCapabilities: { image: true } },
    authMethods: [],
  }),
  'session/new': () => ({ sessionId: crypto.randomUUID() }),
  async 'session/load'({ sessionId }) {
    const [, count, seed] = /^history-(\d+)(?:-(\d+))?$/.exec(sessionId) ?? []
    if (count) await play(sessionId, `history turns=${count} seed=${seed}`)
    return {}
  },
  async 'session/prompt'({ sessionId, prompt }) {
    const turn = new AbortController()
    running.set(sessionId, turn)
    await play(sessionId, prompt.at(-1).text ?? '', turn.signal)
    running.delete(sessionId)
    return { stopReason: turn.signal.aborted ? 'cancelled' : 'end_turn' }
  },
  'session/cancel': ({ sessionId }) => running.get(sessionId)?.abort(),
}

async function answer(line: string) {
  const { id, method, params } = JSON.parse(line)
  const result = await methods[method]?.(params)
  if (id === undefined) return
  send(result ? { id, result } : { id, error: { code: -32601, message: `Method not found: ${method}` } })
}

if (import.meta.main) {
  process.stdout.on('error', () => process.exit())
  createInterface({ input: process.stdin })
    .on('line', (line) => void answer(line))
    .on('close', () => process.exit())
}
