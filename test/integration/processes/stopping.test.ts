import { spawn } from 'node:child_process'
import { expect, onTestFinished, test } from 'vitest'
import { isAlive, stopProcessTree } from '../../../main/processes/index.ts'
import { identify } from '../../../main/processes/system/process-identity.ts'
import { onWindows } from '../../support/systems.ts'
import { stop, untilOutput } from '../../support/weft.ts'

const IDLE = 'setTimeout(() => {}, 60_000)'
const PARENT = `console.log(String(child_process.spawn(process.execPath, ['-e', '${IDLE}'], { detached: true }).pid)); ${IDLE}`

test("this system's listing knows a process and its detached child, and both are stopped", async () => {
  const parent = spawn(process.execPath, ['-e', PARENT], { detached: !onWindows })
  onTestFinished(() => stop(parent))
  const child = Number(await untilOutput(parent.stdout, /\n/))
  const both = (await Promise.all([parent.pid!, child].map(identify))).map((identity) => identity!)
  expect(both.map(isAlive)).toEqual([true, true])
  expect(isAlive({ pid: child, started: 'earlier' })).toBe(false)

  await stopProcessTree(parent.pid!)

  expect(both.map(isAlive)).toEqual([false, false])
})
