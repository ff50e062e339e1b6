import { readFile } from 'node:fs/promises'
import { Effect } from 'effect'
import { runProcess } from '../run.ts'
import { type ProcessEntry, readProcessTable } from '../system/process-table.ts'

const readOf = (pid: number, file: string): Promise<string> =>
  readFile(`/proc/${pid}/${file}`, 'utf8').then(
    (text) => text.replaceAll('\0', ' ').trim(),
    () => '',
  )

const psOf = (...options: string[]): Effect.Effect<(pid: number) => Promise<string>> =>
  runProcess({ purpose: 'tool', command: '/bin/ps', args: [...options, '-xww', '-o', 'pid=,command='], env: {} }).pipe(
    Effect.map(({ stdout }) => stdout.toString()),
    Effect.orElseSucceed(() => ''),
    Effect.map((listing) => async (pid) => new RegExp(`^ *${pid} (.*)`, 'm').exec(listing)?.[1] ?? ''),
  )

export interface Inhabitant extends ProcessEntry {
  readonly command: string
}

/** The processes whose environment has all of `marks`, less those that only wait for another of them. */
export const inhabitants = Effect.fnUntraced(function* (marks: readonly string[]) {
  const onLinux = process.platform === 'linux'
  const environmentOf = onLinux ? (pid: number) => readOf(pid, 'environ') : yield* psOf('-E')
  const commandOf = onLinux ? (pid: number) => readOf(pid, 'cmdline') : yield* psOf()
  return yield* Effect.promise(async (): Promise<Inhabitant[]> => {
    const table = await readProcessTable()
    const environments = await Promise.all(table.map(({ pid }) => environmentOf(pid)))
    const marked = table.filter((_, index) => marks.every((mark) => environments[index]?.includes(mark)))
    const innermost = marked.filter(({ pid }) => !marked.some(({ parent }) => parent === pid))
    return Promise.all(innermost.map(async (entry) => ({ ...entry, command: await commandOf(entry.pid) })))
  })
})
