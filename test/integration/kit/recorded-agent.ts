// Plays the agent's side of a recording: one `{from, msg}` a line. Each client message moves it on to the next one like
// it, and the agent's messages up to the one after are sent. It exits if a request is answered differently than it was.
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const rows = readFileSync(process.argv[2]!, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
/** The ids of the client's requests now, by those that they had then. */
const ids = new Map<number, number>()
let next = 0

const send = (message: object) => console.log(JSON.stringify(message))

function play() {
  for (; rows[next]?.from === 'agent'; next++) {
    const { msg } = rows[next]
    if (msg.method) send(msg)
    else if (ids.has(msg.id)) send({ ...msg, id: ids.get(msg.id) })
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, result } = JSON.parse(line)
  const found = rows.findIndex(
    ({ from, msg }, index) => index >= next && from === 'client' && msg.method === method && (method || msg.id === id),
  )
  if (found < 0) {
    if (method && id !== undefined) send({ jsonrpc: '2.0', id, error: { code: -32601, message: 'Not recorded' } })
    continue
  }
  const { msg } = rows[found]
  if (result?.outcome && JSON.stringify(result) !== JSON.stringify(msg.result))
    throw new Error(`Unexpected answer: ${line}`)
  if (method) ids.set(msg.id, id)
  next = found + 1
  play()
}
