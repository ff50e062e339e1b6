import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { startMock } from '../support/mock-model.ts'
import { CLI, Weft } from '../support/weft.ts'
import { acpx } from './install.ts'
import { requireIsolation } from './isolation.ts'

await test('acpx, a client written by others, drives the coder through a turn with tools', async () => {
  requireIsolation()
  await using weft = new Weft()
  const mock = await startMock({ dir: weft.project })
  weft.writeSettings({ models: { mock: mock.model } })
  weft.writeFiles({ 'notes.txt': 'alpha\nbeta\n' })

  const args = ['--agent', `"${process.execPath}" "${CLI}" agent coder`, '--approve-all', 'exec', 'LAB:tools']
  const options = { cwd: weft.project, env: { ...weft.env, ...mock.env }, timeout: 120_000 }
  const { stdout } = await promisify(execFile)(acpx, args, options).finally(() => mock.close())

  assert.match(stdout, /All steps are \*\*done\*\*/)
  assert.equal(readFileSync(join(weft.project, 'notes.txt'), 'utf8'), 'alpha\nBETA\n')
  assert.deepEqual(readdirSync(weft.project), ['allowed.txt', 'new.txt', 'notes.txt', 'rejected.txt'])
})
