import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import type { Part, ToolKind } from '../../../common/transcript/index.ts'
import { headOf } from '../../../main/history/journal/head.ts'
import { routinesAround } from '../../../main/history/turns/turn-rows.ts'
import { usage } from '../../../main/history/turns/usage.ts'
import { answer, command, finish, prompt, turn } from './parts.ts'
import { type OpenHistory, scratchHistory } from './store.ts'

const DAY = 86_400_000
const START = 1_700_000_000_000
const days = [0, 1, 2].map((day) => [START + day * DAY, START + (day + 1) * DAY] as const)

const call = (toolCallId: string, kind: ToolKind, path: string): Part[] => [
  { type: 'tool-input-available', toolCallId, toolName: kind, detail: { kind, locations: [{ path }] } },
  { type: 'tool-output-available', toolCallId },
]
const spending = (inputTokens: number): Part[] => [
  prompt('Go'),
  { type: 'finish', id: 'turn', finishReason: 'end_turn', usage: { inputTokens, outputTokens: 1 } },
]
const routinesOf = ({ run, database }: OpenHistory, id: string, start: number, end: number, seq = Infinity) =>
  run(database.read((sql) => routinesAround(sql, headOf(sql, id).session, start, end, seq)))

test('a turn folds its reads and commands once it has finished, and never an edit or a refusal', async () => {
  await using scratch = scratchHistory()
  const history = await scratch.open()
  const id = await history.add([
    prompt('Mend it'),
    ...call('1', 'read', 'a.ts'),
    ...call('2', 'read', 'a.ts'),
    ...answer('Now the edit.'),
    ...call('3', 'edit', 'a.ts'),
    command('4', 'make')[0],
    { type: 'tool-output-error', toolCallId: '4', errorText: 'Exit status 2', exitCode: 2 },
    ...command('5', 'npm test | tail', 'ok\n\x1b[31m3 failed\x1b[0m\n\n'),
    command('6', 'git push')[0],
    { type: 'approval', toolCallId: '6', approval: { state: 'rejected', reason: '' } },
    { type: 'tool-output-error', toolCallId: '6', errorText: 'Not allowed' },
  ])
  expect(await routinesOf(history, id, 0, 9)).toEqual([])

  await history.append(id, [finish, ...turn('Thanks', 'Welcome')])
  const routines = await routinesOf(history, id, 2, 3)
  expect(routines).toMatchObject([
    {
      items: [
        [1, 3],
        [5, 7],
      ],
      counts: { read: 1, execute: 2 },
      failed: 1,
      last: { command: 'npm test | tail', line: '3 failed' },
    },
  ])
  expect(await routinesOf(history, id, 9, 12), 'in the next turn').toEqual([])
  expect(await routinesOf(history, id, 0, 9, routines[0].seq - 1), 'in a replay before its end').toEqual([])
  const page = await history.run(history.journal.page(id, { count: 9, end: 9, skip: routines[0].items }))
  expect(page.items.map(({ index }) => index)).toEqual([0, 3, 4, 7, 8])
})

test('usage gives each day and model its own tokens and cost, and leaves unknown what was not reported', async () => {
  await using scratch = scratchHistory()
  const { add, append, run, sessions } = await scratch.open()
  const id = await add([])
  const choose = (value: string) =>
    run(
      sessions.mergeControls(id, {
        options: [{ id: 'm', name: 'Model', category: 'model', type: 'select', value, choices: [] }],
      }),
    )
  const report = (amount: number) =>
    run(sessions.mergeControls(id, { context: { used: 1, size: 9, cost: { amount, currency: 'USD' } } }))

  await choose('small')
  await append(id, spending(99), START, 5000)
  await report(0.25)
  await choose('large')
  await append(id, spending(199), START + DAY, 2000)
  await report(1.25)
  // The agent was started again, and counts from nothing.
  await report(0)
  await append(id, spending(9), START + DAY + 9000, 1000)
  await report(0.5)
  await add(turn('Silent', 'Yes'), { agent: 'quiet', updatedAt: START + 2 * DAY })

  expect(await run(usage(days))).toMatchObject([
    { period: 0, model: 'small', turns: 1, tokens: 100, cost: 0.25, workingMs: 5000 },
    { period: 1, model: 'large', turns: 2, tokens: 210, cost: 1.5, costTurns: 2, workingMs: 3000 },
    { period: 2, agent: 'quiet', model: null, turns: 1, tokens: null, tokensTurns: 0, cost: null, costTurns: 0 },
  ])
  await run(sessions.delete(id))
  expect(await run(usage(days))).toMatchObject([{ agent: 'quiet' }])
})

test('usage reads no transcript, apart from an old one the first time', async () => {
  await using scratch = scratchHistory()
  const { add, run, database } = await scratch.open()
  await add([...spending(9), ...spending(19)], { updatedAt: START })
  const change = (script: string) => run(database.transaction((sql) => sql.exec(script)))

  await change('DELETE FROM finished_turns; INSERT INTO turns_backlog SELECT key FROM sessions')
  expect(await run(usage(days))).toMatchObject([{ turns: 2, tokens: 30 }])
  await change('DELETE FROM runs')
  expect(await run(usage(days))).toMatchObject([{ turns: 2, tokens: 30 }])
})

test('a data folder of format 1 gets its usage, and its stored layout loses its titles and nothing else', async () => {
  await using scratch = scratchHistory()
  cpSync(join(import.meta.dirname, '../../fixtures/history/data-v1'), scratch.folder, { recursive: true })
  const layout = { grid: { width: 9 }, panels: { a: { id: 'a', title: 'Wombat' }, b: { id: 'b' } } }
  const old = new DatabaseSync(scratch.file)
  old.prepare(`INSERT INTO view_state VALUES (NULL, 'layout', ?)`).run(JSON.stringify(layout))
  old.close()

  const { run, database } = await scratch.open()
  expect(await run(usage([[0, Date.now()]]))).toMatchObject([{ turns: 2, tokens: 1280, tokensTurns: 1 }])
  const stored = await run(
    database.read((sql) => sql.get<{ value: string }>(`SELECT value FROM view_state WHERE key = 'layout'`)),
  )
  expect(JSON.parse(stored!.value)).toEqual({ ...layout, panels: { a: { id: 'a' }, b: { id: 'b' } } })
})
