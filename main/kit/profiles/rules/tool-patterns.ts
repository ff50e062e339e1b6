import type { Rule } from '../../../../common/rules.ts'
import { guardsReads, mentioning, plainGlobs, withContents } from './globs.ts'

export interface ToolPatterns {
  readonly permissions: { readonly ask: string[]; readonly deny: string[] }
  readonly passed: Rule[]
}

/** In these patterns one slash starts at the project, and two at the root, below which `C:` is the folder `c`. */
function anchored(glob: string): string {
  const path = glob.replace(/^([a-z]):(?=\/|$)/i, (_, drive: string) => `/${drive.toLowerCase()}`)
  return path.startsWith('/') ? `/${path}` : path.startsWith('~/') ? path : `./${path}`
}

function patternsOf(rule: Rule): Partial<ToolPatterns['permissions']> | undefined {
  if (rule.command !== undefined) {
    // Only the program is named, since options may come before a subcommand.
    const program = /^[\w./+-]+(?= |$)/.exec(rule.command.trim())?.[0]
    return { ask: program ? [`Bash(${program})`, `Bash(${program} *)`] : ['Bash'] }
  }
  if (rule.host !== undefined) return { ask: ['WebFetch'] }
  if (rule.path === undefined) return undefined
  const { globs, exact } = plainGlobs(rule.path)
  const paths = globs.flatMap(withContents).map(anchored)
  if (!guardsReads(rule)) return { ask: paths.map((path) => `Edit(${path})`) }
  const reads = paths.map((path) => `Read(${path})`)
  if (rule.effect === 'deny' && exact && rule.tool === undefined) return { deny: reads }
  // Claude Code holds `cat` and its like to a denied read, but not to one that asks.
  return { ask: [...reads, ...globs.map((glob) => `Bash(${mentioning(glob)})`)] }
}

/**
 * Rules as the `Tool(pattern)` lists of Claude Code and Qwen Code. Most become `ask`, which leaves the verdict, its
 * reason and its record to the client, and may match too much without harm. A denied read becomes `deny`, which both
 * agents also apply to the commands that they know to read files.
 */
export function toolPatterns(rules: readonly Rule[]): ToolPatterns {
  const lists = { ask: new Set<string>(), deny: new Set<string>() }
  const passed = rules.filter((rule) => {
    const translated = rule.effect === 'allow' ? undefined : patternsOf(rule)
    for (const list of ['ask', 'deny'] as const) translated?.[list]?.forEach((pattern) => lists[list].add(pattern))
    return translated !== undefined
  })
  return { permissions: { ask: [...lists.ask], deny: [...lists.deny] }, passed }
}
