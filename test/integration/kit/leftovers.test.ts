import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { stopLeftovers, stopProcessTree } from '../../../main/kit/index.ts'
import { isRunning } from '../../support/kit.ts'
import { untilOutput } from '../../support/weft.ts'

async function start(mark: string, command: string) {
  const child = spawn('sh', ['-c', command], { detached: true, env: { PATH: process.env.PATH, MARK: mark } })
  onTestFinished(() => stopProcessTree(child.pid!, 0))
  await untilOutput(child.stdout, /ready/)
  return child.pid!
}

test.runIf(process.platform === 'linux')(
  'marked strays are stopped, unless a terminal or a host uses them',
  async () => {
    const [mark, wait] = [randomUUID(), 'echo ready; sleep 600']
    const [stray, terminal, host, other] = await Promise.all([
      start(mark, wait),
      start(mark, `script -qc '${wait}' /dev/null`),
      start(mark, wait),
      start(randomUUID(), wait),
    ])
    await stopLeftovers({ mark: `MARK=${mark}`, inUse: [host] }, 0)
    expect([stray, terminal, host, other].map(isRunning)).toEqual([false, true, true, true])
  },
)
