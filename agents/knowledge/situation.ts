import { existsSync, readFileSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { type Message, TextBlock } from '@strands-agents/sdk'
import type { WorkerSession } from '../../common/worker-config.ts'
import { namesIn, readGit, repositoryRoot, type Workplace } from '../tools/index.ts'

const GIT_TIME_MS = 3000
const MAX_STATUS_LINES = 30
const MAX_NAMES = 40

/** A submodule's `.git` is a file too, but only a worktree's leads to a folder that shares another's. */
function isWorktree(root: string): boolean {
  const link = join(root, '.git')
  if (!statSync(link).isFile()) return false
  const gitFolder = readFileSync(link, 'utf8').replace('gitdir:', '').trim()
  return existsSync(join(resolve(root, gitFolder), 'commondir'))
}

async function gitFacts(place: Workplace): Promise<string[]> {
  const root = repositoryRoot(place.cwd)
  if (!root) return ['Git: this folder is not in a repository.']
  const args = [
    '-c',
    'color.status=false',
    '-c',
    'core.quotePath=false',
    'status',
    '--short',
    '--branch',
    '--ignore-submodules',
  ]
  const status = await readGit(args, place, AbortSignal.timeout(GIT_TIME_MS)).catch(() => undefined)
  if (status === undefined) return ['Git: the status could not be read.']
  const [branch = '', ...changes] = status.trimEnd().split('\n')
  const more = changes.length > MAX_STATUS_LINES ? [`and ${changes.length - MAX_STATUS_LINES} more`] : []
  return [
    `Git branch: ${branch.replace('## ', '')}`,
    ...(isWorktree(root)
      ? [
          `This is a git worktree, at ${root}. Work here, never in the main checkout, and stay on this branch. Uncommitted changes that you did not make came with it: leave them as they are.`,
        ]
      : []),
    `In the working folder: ${(await namesIn(place.cwd, place, MAX_NAMES)).join(' ')}`,
    changes.length > 0 ? 'Git status:' : 'Git status: clean',
    ...changes.slice(0, MAX_STATUS_LINES),
    ...more,
  ]
}

function sandboxFacts({ commands }: WorkerSession, { env }: Workplace): string[] {
  const { sandbox } = commands ?? {}
  const scratch = `Scratch folder, for files that are not part of the work: ${sandbox?.temp ?? env.TMPDIR ?? tmpdir()}`
  if (!sandbox) return ['Sandbox: none.', scratch]
  const limits = sandbox.confines
    ? 'commands can write only in the working folder and the scratch folder, a new host needs approval, and secret files are hidden'
    : 'secret and denied files are hidden from commands'
  return [`Sandbox: ${limits}. If it blocks a command that the task needs, use run_outside_sandbox.`, scratch]
}

/** The facts that can change from one turn to the next. */
export async function describeSituation(given: WorkerSession, place: Workplace): Promise<string> {
  const mode = place.session.option('mode')
  return [
    `Date: ${new Date().toDateString()}`,
    ...(mode === 'plan'
      ? ['Mode: Plan. Edits and commands are refused. Read and search, then answer with a plan.']
      : mode
        ? ['Mode: Code.']
        : []),
    ...sandboxFacts(given, place),
    ...(given.check ? [`The project's check, which finished work must pass: ${given.check}`] : []),
    ...(await gitFacts(place)),
  ].join('\n')
}

const situationIn = ({ metadata }: Message): string | undefined => metadata?.custom?.situation as string | undefined

/** The first situation stays in the system prompt, since a change there would void the provider's cache. */
export const openingSituation = (messages: readonly Message[]): string | undefined =>
  messages.map(situationIn).find(Boolean)

/** Records the situation in a new prompt. If it has changed, the model reads it there, before the user's words. */
export function tellSituation(situation: string, prompt: Message, messages: readonly Message[]): void {
  const told = messages.map(situationIn).findLast(Boolean)
  if (told === situation) return
  Object.assign(prompt, { metadata: { ...prompt.metadata, custom: { ...prompt.metadata?.custom, situation } } })
  if (told) prompt.content.unshift(new TextBlock(`<situation>\n${situation}\n</situation>`))
}
