import { Schema } from 'effect'
import { ToolKind } from './transcript/content.ts'

export const Preset = Schema.Literals(['read-only', 'ask', 'edit', 'full'])
export type Preset = typeof Preset.Type

export const RuleEffect = Schema.Literals(['allow', 'ask', 'deny'])
export type RuleEffect = typeof RuleEffect.Type

const field = (description: string): Schema.optionalKey<Schema.NonEmptyString> =>
  Schema.optionalKey(Schema.NonEmptyString.annotate({ description }))

/** A rule applies when all of its fields match. */
export const Rule = Schema.Struct({
  effect: RuleEffect,
  command: field('Matched word by word. A last word * stands for any further arguments.'),
  path: field("A glob, relative to the session's folder unless it starts with / or ~."),
  host: field('A host name. *.example.org stands for its subdomains.'),
  tool: field("A tool's name."),
  kind: Schema.optionalKey(ToolKind),
  agent: field('Applies to this agent only.'),
  project: field('Applies in this folder and its worktrees only.'),
})
export type Rule = typeof Rule.Type

/** A session in the user's folder starts at `ask`, and one in a worktree at `edit`, unless settings choose a preset. */
export const presetOf = (
  session: { readonly preset?: Preset; readonly worktree?: unknown },
  chosen: Preset | undefined,
): Preset => session.preset ?? chosen ?? (session.worktree ? 'edit' : 'ask')
