// Has acpx, a client written by others, drive `weft agent coder` through a turn with tools. Needs a build.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { startMock } from '../support/mock-model.ts'
import { CLI, Weft } from '../support/weft.ts'
import { installPackage } from './install.ts'
import { isIsolated, runIsolated } from './isolation.ts'

const acpx = join(installPackage('acpx', 'acpx', '0.19.1'), '.bin', 'acpx')

if (isIsolated()) {
  await using weft = new Weft()
  const mock = await startMock({ dir: weft.project })
  weft.writeSettings({ models: { mock: mock.model } })
  weft.writeFiles({ 'notes.txt': 'alpha\nbeta\n' })

  const args = ['--agent', `"${process.execPath}" "${CLI}" agent coder`, '--approve-all', 'exec', 'LAB:tools']
  const options = { cwd: weft.project, env: { ...weft.env, ...mock.env }, timeout: 120_000 }
  const { stdout } = await promisify(execFile)(acpx, args, options).finally(() => mock.close())

  console.log(stdout)
  assert.match(stdout, /All steps are \*\*done\*\*/)
  assert.equal(readFileSync(join(weft.project, 'notes.txt'), 'utf8'), 'alpha\nBETA\n')
  assert.deepEqual(readdirSync(weft.project), ['allowed.txt', 'new.txt', 'notes.txt', 'rejected.txt'])
  console.log('acpx drove the coder through a turn with tools.')
} else {
  process.exitCode = runIsolated([process.execPath, import.meta.filename])
}
