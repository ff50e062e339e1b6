import { Schema } from 'effect'
import { commandPatternProblem } from './command-pattern.ts'
import { ToolKind } from './transcript/content.ts'

/** From the narrowest to the widest. */
export const Preset = Schema.Literals(['read-only', 'ask', 'edit', 'auto', 'full'])
export type Preset = typeof Preset.Type

export const RuleEffect = Schema.Literals(['allow', 'ask', 'deny'])
export type RuleEffect = typeof RuleEffect.Type

const field = (description: string): Schema.optionalKey<Schema.NonEmptyString> =>
  Schema.optionalKey(Schema.NonEmptyString.annotate({ description }))

const RuleFields = Schema.Struct({
  effect: RuleEffect,
  command: field('Matched word by word. A last word * stands for any further arguments.'),
  path: field("A glob, relative to the session's folder unless it starts with / or ~."),
  host: field('A host name, with a port if that matters. *.example.org stands for its subdomains.'),
  tool: field("A tool's name."),
  kind: Schema.optionalKey(ToolKind),
  agent: field('Applies to this agent only.'),
  project: field('Applies in this folder and its worktrees only.'),
  outside: Schema.optionalKey(
    Schema.Boolean.annotate({ description: 'In an allow rule: the command may also run outside the sandbox.' }),
  ),
})
export type Rule = typeof RuleFields.Type

export const ruleFields = ['command', 'path', 'host', 'tool', 'kind', 'agent', 'project'] as const
type RuleField = (typeof ruleFields)[number]

export interface RuleProblem {
  readonly field?: RuleField
  readonly message: string
}

const HOST = /^(\*|(\*\.)?(?!\.)[^\s/:*@?#,|]+|\[[\da-f:]+\])(:\d+)?$/i

const isPort = (digits: string): boolean => !digits.startsWith('0') && Number(digits) <= 65_535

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
  if (rule.outside && (rule.effect !== 'allow' || !command))
    return { field: 'command', message: 'Only an allow rule with a command can let it run outside the sandbox.' }
  if (host && /:\d+$/.test(host) && !isPort(host.slice(host.lastIndexOf(':') + 1)))
    return { field: 'host', message: 'A port is a number from 1 to 65535.' }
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
  a.effect === b.effect && !a.outside === !b.outside && ruleFields.every((name) => a[name] === b[name])

/** What a rule is about, in a few words: `git push *`, `edit docs/**`. */
export function ruleSubject({ command, path, host, tool, kind, outside }: Rule): string {
  const subjects = [tool && `tool ${tool}`, command, path, host].filter(Boolean).join(' with ')
  if (outside) return `${subjects}, also outside the sandbox`
  return subjects ? `${kind ? `${kind} ` : ''}${subjects}` : kind ? `every ${kind} call` : 'everything'
}

/**
 * Unless a preset has been chosen, a session in the user's folder starts at `ask`. One in a worktree starts at `auto`
 * where its agent can be confined, and otherwise at `edit`.
 */
export const presetOf = (
  session: { readonly preset?: Preset; readonly worktree?: unknown },
  chosen: Preset | undefined,
  confinable = false,
): Preset => session.preset ?? chosen ?? (session.worktree ? (confinable ? 'auto' : 'edit') : 'ask')
