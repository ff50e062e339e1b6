import { existsSync, statSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { Record } from 'effect'
import which from 'which'
import { type DataFolder, expandHome } from '../storage/data-folder.ts'
import type { AgentDefinition } from './catalogue.ts'
import type { Variables } from '../processes/index.ts'
import { fileOfProgram, installedCopy, programsOf } from './installed-copies.ts'
import { isScript, onOwnNode, type Starter } from './own-node.ts'

export interface Program {
  readonly command: string
  readonly args: readonly string[]
  /** What `command` stands for, unless it was not found. */
  readonly starter?: Starter
  /** It is the copy that Weft installed. */
  readonly installed: boolean
}

export const expandArguments = (args: readonly string[] = []): string[] => args.map(expandHome)

/** `${NAME}` takes a value from the terminal's environment, so that a key need not be written into the settings. */
export const expandVariables = (configured: Variables = {}, terminal: Variables): Variables =>
  Record.map(configured, (value) =>
    expandHome(value).replace(/\$\{(\w+)\}/g, (reference, name: string) => terminal[name] ?? reference),
  )

/** The file that a shell in `cwd` would run for `command`. */
export function findProgram(command: string, env: Variables, cwd: string): string | undefined {
  const named = basename(command) === command ? command : resolve(cwd, expandHome(command))
  return which.sync(named, { path: env.PATH ?? env.Path, nothrow: true }) ?? undefined
}

/** A relative argument can name a file of the project that a worktree lacks, such as the agent's ignored script. */
export function inProjectIfMissing(argument: string, { cwd, project }: Record<'cwd' | 'project', string>): string {
  const original = resolve(project, argument)
  return existsSync(original) && statSync(original).isFile() && !existsSync(resolve(cwd, argument))
    ? original
    : argument
}

/** A command in the settings comes first, then the copy that Weft installed, then the one on the PATH. */
export function programOf(
  { id, kind, profile, configured }: AgentDefinition,
  data: DataFolder['Service'],
  env: Variables,
  cwd: string,
): Program {
  const command = configured.command ?? profile.command
  const copy = kind === 'known' && !configured.command ? installedCopy(data, id) : undefined
  const installed = copy && findProgram(command, { PATH: programsOf(copy) }, cwd)
  const file = installed && profile.npm && fileOfProgram(copy, profile.npm.package, command)
  const path = installed ?? findProgram(command, env, cwd)
  const asFound = path === undefined ? undefined : { command: path, args: [], env: {} }
  return {
    command,
    args: expandArguments(configured.args ?? profile.args),
    starter: file && isScript(file) ? onOwnNode(file) : asFound,
    installed: installed !== undefined,
  }
}
