import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { type Origin, startBriefProgram } from './process-group.ts'

const MAX_OUTPUT = 64 * 1024 * 1024

// Reading must not write the index, or start a program that the repository's configuration names.
const GIT = ['git', '--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'diff.autoRefreshIndex=false']

/** The top of the repository or worktree that a folder is in. */
export function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder))
}

/** The folders from `top` down to `folder`, which is inside it. */
export const foldersBetween = (top: string, folder: string): string[] =>
  folder === top || dirname(folder) === folder ? [folder] : [...foldersBetween(top, dirname(folder)), folder]

/** Runs a git command that changes nothing, and gives its output. */
export async function readGit(args: readonly string[], origin: Origin, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted()
  const { child, stop } = startBriefProgram([...GIT, ...args], origin)
  signal.addEventListener('abort', stop)
  let output = ''
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => (output += chunk).length > MAX_OUTPUT && stop())
  try {
    const [errors] = await Promise.all([text(child.stderr), once(child, 'close')])
    if (child.exitCode !== 0) throw new Error(errors.trim() || `git ${args.join(' ')} did not finish.`)
    return output
  } finally {
    signal.removeEventListener('abort', stop)
  }
}
