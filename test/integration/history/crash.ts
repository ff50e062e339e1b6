import { deepStrictEqual, equal, ok } from 'node:assert/strict'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import type { Part } from '../../../common/transcript/index.ts'
import { script, scriptedAgent, type Step } from '../../support/scripted-agent.ts'
import { jsonLines, untilOutput, Weft } from '../../support/weft.ts'
import { openHistory } from './store.ts'

const round: Step[] = [
  { say: 'slow{n} ', times: 20, everyMs: 2 },
  { think: 'Hm.' },
  { tool: { title: 'Look', kind: 'think' }, output: 'Seen', ask: false },
  { say: `flood{n} ${'x'.repeat(100)} `, times: 1000 },
]
const endless = script(...Array.from({ length: 100 }, () => round).flat(), { hang: true })

export const weftToKill = () => new Weft({ agents: { streamer: scriptedAgent() } })

const gist = (part: Part) => [part.type, 'delta' in part ? part.delta : '']

/** Kills `weft run --json` after `delayMs` of streaming, and checks what it left. Gives the number of parts it had printed. */
export async function killAndCheck(weft: Weft, delayMs: number) {
  const child = weft.start(['run', '--json', '--agent', 'streamer', endless])
  const closed = once(child, 'close')
  const start = await untilOutput(child.stdout, /"text-delta"/)
  const rest = text(child.stdout)
  await setTimeout(delayMs)
  child.kill('SIGKILL')
  const printed = start + (await rest)
  await closed
  const [session, ...published] = jsonLines(printed.slice(0, printed.lastIndexOf('\n')))

  const history = await openHistory(weft.data)
  try {
    const [prompt, ...stored] = (await history.entries(session.id)).map(({ part }) => part)
    equal(prompt.type, 'prompt')
    deepStrictEqual(stored.slice(0, published.length).map(gist), published.map(gist))
    const last = stored.at(-1)
    ok(last?.type === 'finish' && last.finishReason === 'interrupted')
    const check = await history.run(history.database.read((sql) => sql.all<object>('PRAGMA integrity_check')))
    deepStrictEqual(check.flatMap(Object.values), ['ok'])
    return published.length
  } finally {
    await history.close()
  }
}
