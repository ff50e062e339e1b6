import { once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import type { Flags } from '../scripted-agent.ts'

export const flags: Flags = JSON.parse(process.argv[2] ?? '{}')

const awaited = new Map<number, (reply: any) => void>()
let nextId = 0
let drained: Promise<unknown> | undefined

export async function write(text: string) {
  if (process.stdout.write(text)) return
  await (drained ??= once(process.stdout, 'drain').finally(() => (drained = undefined)))
}

export const send = (message: object) => write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)

/** Resolves to the whole reply. */
export function request(method: string, params: object, withdrawAfterMs?: number) {
  const id = nextId++
  void send({ id, method, params })
  if (withdrawAfterMs !== undefined) {
    setTimeout(() => void send({ method: '$/cancel_request', params: { requestId: id } }), withdrawAfterMs)
  }
  return new Promise<any>((resolve) => awaited.set(id, resolve))
}

/** A handler throws a JSON-RPC error object to fail. */
export function serve(handle: (method: string, params: any) => unknown) {
  async function receive(line: string) {
    if (flags.log) appendFileSync(flags.log, `${line}\n`)
    const { id, method, params, ...reply } = JSON.parse(line)
    if (method === undefined) return awaited.get(id)?.(reply)
    try {
      const result = await handle(method, params)
      if (id !== undefined) await send({ id, result: result ?? {} })
    } catch (error: any) {
      const code = typeof error.code === 'number' ? error.code : -32603
      if (id !== undefined) await send({ id, error: { code, message: error.message, data: error.data } })
    }
  }
  const lines = createInterface({ input: process.stdin }).on('line', (line) => void receive(line))
  const leave = () => flags.stubborn || process.exit(0)
  lines.on('close', () => setImmediate(leave))
  process.stdout.on('error', leave)
}
