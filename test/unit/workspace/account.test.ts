import { expect, test } from 'vitest'
import { foldAll, type Part, Sequencer } from '../../../common/transcript/index.ts'
import { ACCOUNT_LIMIT, accountOf } from '../../../main/workspace/index.ts'

function account(parts: Part[]) {
  const sequencer = new Sequencer()
  return accountOf(foldAll(parts.map((part) => sequencer.place(part, 0))))
}

const turn = (prompt: string, answer: string, context?: string): Part[] => [
  { type: 'prompt', blocks: [{ type: 'text', text: prompt }], context },
  { type: 'reasoning-delta', id: 'r', delta: 'private thoughts' },
  { type: 'tool-input-available', toolCallId: 'c', toolName: 'bash', detail: { kind: 'execute', command: 'npm test' } },
  { type: 'tool-output-available', toolCallId: 'c', output: 'long output' },
  { type: 'text-delta', id: 't', delta: answer },
  { type: 'finish', id: 'f', finishReason: 'end_turn' },
]

test('tells prompts, calls and answers in order, without thoughts or output', () => {
  expect(account(turn('Fix it', 'Fixed'))).toMatch(/\n\nUser: Fix it\n\n\[Tool, completed: npm test\]\n\nAgent: Fixed$/)
  expect(account([])).toBe('')
})

test('keeps the task and the latest answer of a long conversation within its limit', () => {
  const middle = Array.from({ length: 500 }, (_, n) => turn(`Step ${n}`, 'words '.repeat(300))).flat()
  const told = account([
    ...turn(`The task ${'x'.repeat(90_000)}`, 'Begun'),
    ...middle,
    ...turn('Finish', `${'y'.repeat(90_000)} All done`),
  ])
  expect(told.length).toBeLessThanOrEqual(ACCOUNT_LIMIT)
  expect(told).toMatch(/User: The task[^]*\[…\][^]*User: Finish[^]*All done$/)
})

test('passes on what an earlier hand-off carried', () => {
  expect(account(turn('Go on', 'Done', account(turn('The first task', 'Half done'))))).toContain('The first task')
})
