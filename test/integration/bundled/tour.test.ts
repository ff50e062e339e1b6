import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import './skip-pauses.ts'
import { setUp } from './setup.ts'

const tour = { agent: { id: 'tour' }, models: {} }

test('the tour says what it is, and really edits and runs, in its own folder only', async () => {
  const { spawn, project, root } = await setUp({ 'receipt.sh': 'mine' })
  const { client } = await spawn(tour, { PATH: '/usr/bin:/bin' })
  await client.open(project)

  await client.prompt('hello')

  expect(client.said()).toContain('scripted tour, not an AI')
  expect(client.calls.map(({ name, status }) => `${name} ${status}`)).toEqual(
    ['plan', 'read_file', 'edit', 'bash', 'plan'].map((name) => `${name} completed`),
  )
  expect(client.calls[3].output).toContain('PASS')
  expect(
    client
      .of('plan')
      .at(-1)
      .entries.every(({ status }: any) => status === 'completed'),
  ).toBe(true)
  expect(readFileSync(join(root, 'tour/receipt.sh'), 'utf8')).toContain('price * count')
  expect(readdirSync(project)).toEqual(['receipt.sh'])
  expect(readFileSync(join(project, 'receipt.sh'), 'utf8')).toBe('mine')
})

test('the tour copes with rejections, and claims only what happened', async () => {
  const client = await (await setUp()).start(tour)
  client.answer = ({ toolCall }) => (toolCall.kind === 'edit' ? 'reject_once' : 'allow_once')
  await client.prompt('hello')
  expect(client.said()).toMatch(/was rejected, so nothing happened\.\n- The test failed/)

  client.answer = () => 'reject_once'
  expect(await client.prompt('again')).toMatchObject({ stopReason: 'end_turn' })
  expect(client.said()).toContain('Nothing was changed.\n- The test was rejected')
})

test('the tour can be repeated, even on a damaged project, and answers other prompts without tools', async () => {
  const { start, root } = await setUp()
  const client = await start(tour)
  await client.prompt('hello')

  await client.prompt('again')
  expect(client.calls[2]).toMatchObject({ name: 'edit', status: 'completed' })

  writeFileSync(join(root, 'tour/receipt.sh'), 'broken')
  rmSync(join(root, 'tour/test.sh'))
  await client.prompt('again')
  expect(client.said()).toContain('The test passed')

  await client.prompt('What about permissions?')
  expect(client.said()).toContain('One policy')
  expect(client.calls).toEqual([])
})
