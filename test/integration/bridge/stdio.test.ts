import { once } from 'node:events'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { kill, scratchFolder, startProgram } from '../../support/bridge-client.ts'
import { jsonLines, ROOT } from '../../support/weft.ts'
import { call, calling, setUp } from './setup.ts'

test("nothing but protocol reaches stdout, whatever the factory, a tool and Strands' printer write", async () => {
  const { mock } = await setUp({ shout: calling(call('shout')) })
  const { client, child, written } = await startProgram([join(ROOT, 'test/fixtures/bridge/noisy-agent.mjs'), mock.url])
  await client.open()

  await client.prompt('LAB:shout')
  child.stdin.end()

  expect(await once(child, 'close')).toEqual([0, null])
  expect(jsonLines(written.stdout).every(({ jsonrpc }) => jsonrpc === '2.0')).toBe(true)
  expect(written.stderr).toMatch(/from the factory[^]*from a tool[^]*Done\./)
})

test('the example in the manual runs as it is printed, and keeps its sessions', async () => {
  const { mock } = await setUp({ roll: calling(call('roll_die', { sides: 1 })) })
  const folder = scratchFolder()
  const program = join(folder, 'dice.mjs')
  writeFileSync(program, /```js\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/bridge.md'), 'utf8'))![1]!)
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(ROOT, join(folder, 'node_modules/weft'))
  for (const name of ['@strands-agents', 'zod'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name))
  const start = () => startProgram([program], {}, { ANTHROPIC_BASE_URL: mock.url, ANTHROPIC_API_KEY: 'dummy' })
  const first = await start()
  const { sessionId } = await first.client.open()

  await first.client.prompt('LAB:roll')

  expect(first.client.asked).toHaveLength(1)
  await kill(first.child)
  const { client } = await start()
  await client.reopen('load', sessionId)
  expect(client.calls).toMatchObject([{ name: 'roll_die', status: 'completed', output: '1' }])
})
