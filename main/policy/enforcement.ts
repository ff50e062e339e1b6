import type { Enforcement } from '../../common/approvals.ts'
import { parseCommandPattern } from '../../common/command-pattern.ts'
import type { Rule } from '../../common/rules.ts'
import type { AcpProfile } from '../kit/index.ts'
import { readsFiles } from './engine/actions.ts'
import { argvOf } from './engine/match-command.ts'
import { freezesPath, hidesPath } from './path-rules.ts'
import { fileUse } from './shell/programs.ts'

type Unasked = AcpProfile['unasked'][number]

const GAPS: Readonly<Record<Unasked, string>> = {
  everything: 'Weft does not know what it asks about. The rule holds whenever it asks.',
  reads: 'It reads files without asking.',
  'read-only commands': 'It runs commands that only read without asking.',
  'sandboxed commands': 'It runs commands in its own sandbox without asking.',
}

/** Whether a rule is about calls that the agent makes unasked. */
function concerns({ command, host, tool, kind }: Rule, unasked: Unasked): boolean {
  if (unasked === 'everything') return true
  if (host || (tool && !/read|grep|glob|search|bash|shell/i.test(tool))) return false
  if (unasked === 'reads') return !command && (!kind || readsFiles(kind))
  if (kind && !readsFiles(kind) && kind !== 'execute') return false
  if (!command || unasked === 'sandboxed commands') return true
  const argv = argvOf(parseCommandPattern(command).words)
  return argv.length === 0 || argv.join() === 'git' || Boolean(fileUse(argv).readsOnly)
}

interface Agent {
  readonly id: string
  readonly name: string
  readonly profile: AcpProfile
  /** The rules that it applies by itself. */
  readonly passed: readonly Rule[]
  /** It runs in the sandbox wherever the rule applies. */
  readonly sandboxed: boolean
}

function scriptGap(rule: Rule): string {
  if (hidesPath(rule) || freezesPath(rule)) return 'Without the sandbox, a script that it runs can get past.'
  return rule.host ? 'Only under Auto does it hold for scripts too.' : 'What a script does is not judged.'
}

/** How far a deny or ask rule holds for an agent. */
export function enforcementOf(rule: Rule, { id, name, profile, passed, sandboxed }: Agent): Enforcement {
  const verdict = (level: Enforcement['level'], why: string): Enforcement => ({ agent: id, name, level, why })
  if (sandboxed && hidesPath(rule))
    return verdict('enforced', 'The sandbox hides it from the agent and all that it runs, but not from git’s history.')
  if (sandboxed && freezesPath(rule)) return verdict('enforced', 'The sandbox keeps it read-only.')
  const gap = profile.unasked.find((unasked) => concerns(rule, unasked))
  if (gap && !passed.includes(rule)) return verdict('logged', GAPS[gap])
  const how = gap ? 'It is given the rule when it starts.' : 'It asks Weft first.'
  // No script can call one of the agent's tools.
  return rule.tool ? verdict('enforced', how) : verdict('checked', `${how} ${scriptGap(rule)}`)
}
