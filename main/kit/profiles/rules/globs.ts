import type { Rule } from '../../../../common/rules.ts'

const MAX_ALTERNATIVES = 64
const INNERMOST_BRACES = /\{([^{}]*,[^{}]*)\}/
/** Extended groups, classes, ranges and whatever else the agents' own patterns would read differently. */
const NOT_PLAIN = /[!@+?*]\([^()/]*\)|\[[^\]/]*\]|\{[^{}/]*\}|\\.|[(){}[\]!]/g

function expandBraces(glob: string): string[] | undefined {
  let globs = [glob]
  while (globs.some((one) => INNERMOST_BRACES.test(one))) {
    globs = globs.flatMap((one) => {
      const words = INNERMOST_BRACES.exec(one)?.[1]?.split(',') ?? ['']
      return words.map((word) => one.replace(INNERMOST_BRACES, () => word))
    })
    if (globs.length > MAX_ALTERNATIVES) return undefined
  }
  return globs
}

/** Globs with only `*`, `**` and `?` that match all that `glob` does. Unless `exact`, they match more. */
export function plainGlobs(glob: string): { readonly globs: string[]; readonly exact: boolean } {
  const expanded = glob.startsWith('!') ? undefined : expandBraces(glob.replace(/^\.\//, '').replace(/\/$/, ''))
  if (!expanded) return { globs: ['**'], exact: false }
  // A group that spans folders cannot be widened step by step.
  if (expanded.some((one) => /\([^)]*\//.test(one))) return { globs: ['**'], exact: false }
  const widen = (step: string): string => (step === '**' ? step : step.replace(NOT_PLAIN, '*').replace(/\*+/g, '*'))
  const globs = expanded.map((one) => one.split('/').map(widen).join('/'))
  return { globs: [...new Set(globs)], exact: globs.every((one, index) => one === expanded[index]) }
}

/** A path with no wildcard may name a folder, and a rule about a folder holds for all that is in it. */
export const withContents = (glob: string): string[] => (glob.includes('*') ? [glob] : [glob, `${glob}/**`])

/** A wildcard for any text, such as a path or a command line, that holds the last name in a plain glob. */
export function mentioning(glob: string): string {
  const name = glob.split('/').findLast((step) => !/^([*?]*|~)$/.test(step)) ?? ''
  return `*${name}*`.replace(/[*?]+/g, '*')
}

/** Whether the rule is about reading the files that its path names. */
export const guardsReads = (rule: Rule): rule is Rule & { path: string } =>
  rule.effect !== 'allow' &&
  rule.path !== undefined &&
  rule.command === undefined &&
  [undefined, 'read', 'search'].includes(rule.kind)
