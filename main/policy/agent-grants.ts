import { homedir } from 'node:os'
import { join } from 'node:path'
import { Predicate } from 'effect'
import { parse } from 'jsonc-parser'
import type { AgentGrants } from '../../common/approvals.ts'
import { withHome } from '../paths.ts'
import { Disk } from './files/disk.ts'

const MAX_GRANTS = 200
/** The keys under which agents list what they no longer ask about. */
const LISTS_GRANTS = /^(allow|allowed|allowed_?Tools|tool_approvals|allowed_directories)$/i

/** The entries of lists such as `permissions.allow`, and the keys of tables such as `{"git *": "allow"}`. */
function inJson(value: unknown, keys: readonly string[] = []): string[] {
  if (value === 'allow') return [keys.slice(1).join(' ') || 'everything']
  if (Array.isArray(value) && LISTS_GRANTS.test(keys.at(-1) ?? ''))
    return value.map((grant: unknown) => (typeof grant === 'string' ? grant : JSON.stringify(grant)))
  return Predicate.isObjectOrArray(value)
    ? Object.entries(value).flatMap(([key, inner]) => inJson(inner, [...keys, key]))
    : []
}

/** Rules in a language of the agent's own, `prefix_rule(…)` or `[[rule]]`, whose decision is to allow. */
const inRuleFile = (text: string): string[] =>
  text
    .replace(/^\s*#.*/gm, '')
    .split(/^(?=\w+\(|\[\[)/m)
    .filter((rule) => /^(\w+\(|\[\[)/.test(rule) && !/decision\s*=\s*["'](?!allow)/.test(rule))
    .map((rule) => rule.replace(/\s+/g, ' ').trim())

/** The grants that an agent keeps in the given files and folders of its own. */
export function agentGrants(grantFiles: readonly string[], cwd: string): AgentGrants[] {
  const disk = new Disk()
  const files = grantFiles
    .map((name) => disk.resolve(cwd, withHome(name, homedir())))
    .flatMap((path) => (disk.entry(path) === 'folder' ? disk.list(path).map((name) => join(path, name)) : path))
  return [...new Set(files)].flatMap((file) => {
    const text = disk.text(file)
    const grants = /\.jsonc?$/.test(file) ? inJson(parse(text)) : inRuleFile(text)
    return grants.length > 0 ? { file, grants: grants.slice(0, MAX_GRANTS) } : []
  })
}
