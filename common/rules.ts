import { Schema } from 'effect'
import { commandPatternProblem } from './command-pattern.ts'
import { ToolKind } from './transcript/content.ts'

export const Preset = Schema.Literals(['read-only', 'ask', 'edit', 'full'])
export type Preset = typeof Preset.Type

export const RuleEffect = Schema.Literals(['allow', 'ask', 'deny'])
export type RuleEffect = typeof RuleEffect.Type

const field = (description: string): Schema.optionalKey<Schema.NonEmptyString> =>
  Schema.optionalKey(Schema.NonEmptyString.annotate({ description }))

const RuleFields = Schema.Struct({
  effect: RuleEffect,
  command: field('Matched word by word. A last word * stands for any further arguments.'),
  path: field("A glob, relative to the session's folder unless it starts with / or ~."),
  host: field('A host name. *.example.org stands for its subdomains.'),
  tool: field("A tool's name."),
  kind: Schema.optionalKey(ToolKind),
  agent: field('Applies to this agent only.'),
  project: field('Applies in this folder and its worktrees only.'),
})
export type Rule = typeof RuleFields.Type

export const ruleFields = ['command', 'path', 'host', 'tool', 'kind', 'agent', 'project'] as const
type RuleField = (typeof ruleFields)[number]

export interface RuleProblem {
  readonly field?: RuleField
  readonly message: string
}

const HOST = /^(\*|(\*\.)?(?!\.)[^\s/:*@?#,|]+|\[[\da-f:]+\])(:\d+)?$/i

/** What keeps a rule from meaning what it seems to. */
export function ruleProblem(rule: Rule): RuleProblem | undefined {
  const { command, path, host, project } = rule
  if (ruleFields.every((name) => rule[name] === undefined))
    return { message: 'A rule needs a command, path, host, tool, kind, agent or project.' }
  const message = command && commandPatternProblem(command)
  if (message) return { field: 'command', message }
  if (path?.startsWith('!')) return { field: 'path', message: 'A path cannot be negated. Add a stricter rule instead.' }
  if (path && path !== path.trim()) return { field: 'path', message: 'The path starts or ends with a space.' }
  if (path && /^(\$(\{|HOME\b|PWD\b)|%\w+%)/.test(path))
    return { field: 'path', message: 'A path holds no variables. Write ~ for your home folder.' }
  if (path?.includes('\\**')) return { field: 'path', message: 'Write a glob with /, on Windows too.' }
  if (host && /:(80|443)$/.test(host))
    return { field: 'host', message: 'Leave out the usual port of http or https: addresses do not name it.' }
  if (host && !HOST.test(host))
    return { field: 'host', message: 'Write a host name alone, such as example.org or *.example.org.' }
  if (host && path) return { field: 'host', message: 'Nothing is both a path and a host. Make two rules.' }
  if (project && !/^([/~]|[a-z]:[\\/]|\\\\)/i.test(project))
    return { field: 'project', message: "Write the project's whole path, starting with / or ~." }
  const starred = (['tool', 'agent', 'project'] as const).find((name) => rule[name]?.endsWith('*'))
  return starred && { field: starred, message: `The ${starred} takes no *. Name one, or leave it out to match all.` }
}

/** A rule applies when all of its fields match. */
export const Rule = RuleFields.check(Schema.makeFilter((rule: Rule) => ruleProblem(rule)?.message))

export const sameRule = (a: Rule, b: Rule): boolean =>
  a.effect === b.effect && ruleFields.every((name) => a[name] === b[name])

/** What a rule is about, in a few words: `git push *`, `edit docs/**`. */
export function ruleSubject({ command, path, host, tool, kind }: Rule): string {
  const subjects = [tool && `tool ${tool}`, command, path, host].filter(Boolean).join(' with ')
  return subjects ? `${kind ? `${kind} ` : ''}${subjects}` : kind ? `every ${kind} call` : 'everything'
}

/** A session in the user's folder starts at `ask`, and one in a worktree at `edit`, unless settings choose a preset. */
export const presetOf = (
  session: { readonly preset?: Preset; readonly worktree?: unknown },
  chosen: Preset | undefined,
): Preset => session.preset ?? chosen ?? (session.worktree ? 'edit' : 'ask')
