import { accessSync, constants, statfsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { Effect } from 'effect'
import type { Diagnosis } from '../../common/doctor.ts'
import { messageOf } from '../../common/errors.ts'
import { needsKey } from '../../common/providers.ts'
import { Statuses } from '../agents/index.ts'
import { resolveModels } from '../models/index.ts'
import { commandLine } from '../kit/index.ts'
import { runProcess, TerminalEnvironment } from '../processes/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import type { Services } from '../services.ts'
import { describeProblem, Secrets, SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'

type Finding = { readonly problem: string; readonly fix?: string } | undefined
/** Gives nothing when all is well. */
type Check = Effect.Effect<Finding, never, Services>

/** The first with `merge-tree --stdin`, which foresees conflicts. */
const OLDEST_GIT = '2.39'
const ROOM_BYTES = 2 ** 30

const allOf = (problems: readonly string[]): Finding =>
  problems.length > 0 ? { problem: problems.join(' ') } : undefined

const git: Check = Effect.gen(function* () {
  const env = yield* (yield* TerminalEnvironment).forPrograms()
  const { stdout, stderr } = yield* runProcess({ purpose: 'tool', command: 'git', args: ['--version'], env })
  const version = /\d+\.\d+/.exec(String(stdout))?.[0]
  if (!version) return { problem: `git does not run. ${stderr.trim()}` }
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0) return undefined
  return { problem: `This is git ${version}, and tasks need ${OLDEST_GIT} or newer.` }
}).pipe(Effect.catch(({ message }) => Effect.succeed({ problem: `${message} Checkpoints and worktrees need it.` })))

const shell: Check = Effect.gen(function* () {
  if (yield* (yield* TerminalEnvironment).shellAnswers) return undefined
  return {
    problem:
      'Your login shell did not tell its environment, so agents may lack your PATH and variables. Look for what waits or exits in its rc files.',
    fix: '"$SHELL" -ilc true',
  }
})

const settings: Check = Effect.gen(function* () {
  const { file, problems } = yield* (yield* SettingsFile).current
  return problems[0] && { problem: describeProblem(file, problems[0]) }
})

/** It starts none, so it knows of a login only once the agent has run. */
const agents: Check = Effect.gen(function* () {
  const chosen = (yield* (yield* SettingsFile).current).settings.agents ?? {}
  const unready = (yield* (yield* Statuses).list).filter(
    ({ id, installed, problem }) => problem && (installed || Object.hasOwn(chosen, id)),
  )
  // A problem can quote a command line, which may hold anything.
  const finding = allOf(unready.map(({ id, status }) => `${id}: ${status.replace('-', ' ')}.`))
  return finding && { ...finding, fix: 'weft agents' }
})

const models: Check = Effect.gen(function* () {
  const { settings: current } = yield* (yield* SettingsFile).current
  const env = yield* (yield* TerminalEnvironment).withKeys()
  const stored = yield* Effect.orElseSucceed((yield* Secrets).stored, () => ({}))
  const { models: found, defaultModel } = resolveModels(current, env, stored)
  const problems = Object.entries(found)
    .filter(([, model]) => needsKey(model) && !model.apiKey)
    .map(([name]) => `The model "${name}" has no key.`)
  if (defaultModel !== undefined && !Object.hasOwn(found, defaultModel))
    problems.push(`There is no model named "${defaultModel}".`)
  return allOf(problems)
})

const data: Check = Effect.map(DataFolder, ({ root }) => {
  try {
    accessSync(root, constants.W_OK)
    const { bavail, bsize } = statfsSync(root)
    if (bavail * bsize < ROOM_BYTES) return { problem: `The disk that holds ${root} has less than 1 GB free.` }
    if (process.platform === 'win32' || (statSync(root).mode & 0o002) === 0) return undefined
    return { problem: `Other users can change ${root}.`, fix: commandLine(['chmod', '700', root]) }
  } catch (error) {
    return { problem: messageOf(error) }
  }
})

const CHECKS: Readonly<Record<string, Check>> = {
  sandbox: Effect.flatMap(Sandbox, ({ problem }) => problem),
  git,
  shell,
  settings,
  agents,
  models,
  data,
}

const withoutHome = (text: string | undefined): string | null => text?.replaceAll(homedir(), '~') ?? null

/** Tries each thing that Weft needs of the machine. The findings are fit to paste: they name no account or home folder. */
export const diagnose: Effect.Effect<Diagnosis[], never, Services> = Effect.forEach(
  Object.entries(CHECKS),
  ([name, check]) =>
    Effect.map(check, (found) => ({
      name,
      ok: !found,
      problem: withoutHome(found?.problem),
      fix: withoutHome(found?.fix),
    })),
  { concurrency: 'unbounded' },
)
