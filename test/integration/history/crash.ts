import { deepStrictEqual, equal, ok } from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout } from 'node:timers/promises'
import type { Entry } from '../../../common/transcript/index.ts'
import { openHistory } from './store.ts'

/** Another Weft process on `folder`, with a leased session in mid-turn. */
export async function startWriter(folder: string, mode: 'hold' | 'stream') {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'streaming-process.ts'), folder, mode], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const closed = once(child, 'close')
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const first = await lines.next()
  ok(!first.done, 'The writer could not start')
  const kill = async () => {
    child.kill('SIGKILL')
    await closed
  }
  return { id: JSON.parse(first.value) as string, pid: child.pid, lines, kill, [Symbol.asyncDispose]: kill }
}

/** Kills a streaming process after `delayMs`, and checks what it left. Gives the number of entries it had published. */
export async function killAndCheck(folder: string, delayMs: number) {
  await using writer = await startWriter(folder, 'stream')
  const lines: string[] = [(await writer.lines.next()).value!]
  void setTimeout(delayMs).then(writer.kill)
  for await (const line of writer.lines) lines.push(line)
  await writer.kill()
  const published: Entry[] = lines.filter((line) => line.endsWith('}}]')).flatMap((line) => JSON.parse(line))

  const history = await openHistory(folder)
  try {
    const stored = await history.entries(writer.id)
    deepStrictEqual(stored.slice(0, published.length), published)
    equal(stored.at(-1)?.part.type, 'finish')
    const check = await history.run(history.database.read((sql) => sql.all<object>('PRAGMA integrity_check')))
    deepStrictEqual(check.flatMap(Object.values), ['ok'])
    return published.length
  } finally {
    await history.close()
  }
}
