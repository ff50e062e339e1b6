import { execFile } from 'node:child_process'
import { readdir, readFile } from 'node:fs/promises'
import { promisify } from 'node:util'

/** All that an agent starts inherits this variable, and so can be found even after the agent itself has gone. */
export const MARK = 'WEFT_PROCESS'

async function environments(): Promise<(readonly [pid: number, text: string])[]> {
  if (process.platform === 'linux') {
    const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger)
    const read = (pid: number): Promise<string> => readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '')
    return Promise.all(pids.map(async (pid) => [pid, await read(pid)] as const))
  }
  if (process.platform !== 'darwin') return []
  const { stdout } = await promisify(execFile)('/bin/ps', ['-xEww', '-o', 'pid=,command='], { maxBuffer: 2 ** 27 })
  return stdout.split('\n').map((line) => [Number(/^ *(\d+) \D/.exec(line)?.[1]), line] as const)
}

/** The user's processes that bear a mark. Windows does not tell. */
export async function processesMarked(mark: string): Promise<number[]> {
  const all = await environments().catch(() => [])
  return all.filter(([pid, text]) => pid > 1 && text.includes(`${MARK}=${mark}`)).map(([pid]) => pid)
}
