import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { type Origin, startBriefProgram } from './process-group.ts'

const TIME_LIMIT_SECONDS = 60

/** A file's trouble, such as a lack of permission, as opposed to the search's. */
const FILE_PROBLEM = /^rg: (\.[\\/].*?): (.*)$/

interface Run {
  readonly args: readonly string[]
  readonly origin: Origin
  readonly signal: AbortSignal
  /** What ends each record of the output. */
  readonly separator: string
  /** Returns false to end the search. */
  onRecord(this: void, record: string): boolean
}

/** Runs ripgrep, in a process of its own so that a slow pattern holds up nothing else. Gives the files that it failed on. */
export async function ripgrep({ args, origin, signal, separator, onRecord }: Run): Promise<[string, string][]> {
  const { rgPath } = await import('@vscode/ripgrep')
  const words = [rgPath, '--no-config', '--no-ignore-messages', ...args]
  signal.throwIfAborted()
  const { child, stop } = startBriefProgram(words, origin)
  let hasEnough = false
  let isLate = false
  let rest = ''
  const timer = setTimeout(() => ((isLate = true), stop()), TIME_LIMIT_SECONDS * 1000)
  signal.addEventListener('abort', stop)
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    if (hasEnough) return
    const records = (rest + chunk).split(separator)
    rest = records.pop() ?? ''
    hasEnough = !records.every(onRecord)
    if (hasEnough) stop()
  })
  const [errors] = await Promise.all([text(child.stderr), once(child, 'close')]).finally(() => {
    clearTimeout(timer)
    signal.removeEventListener('abort', stop)
  })
  signal.throwIfAborted()
  if (isLate) throw new Error(`The search was stopped after ${TIME_LIMIT_SECONDS} s. Narrow the path or the pattern.`)

  const lines = errors.split(/\r?\n/).filter(Boolean)
  const problems = lines.map((line) => FILE_PROBLEM.exec(line)).filter((match) => match !== null)
  // Status 1 means that nothing matched, unless it comes from a sandbox that did not start.
  if (!hasEnough && child.exitCode !== 0 && lines.length > 0 && problems.length === 0)
    throw new Error(errors.replace(/^rg: /, '').trim())
  return problems.map(([, file = '', problem = '']) => [file, problem])
}
