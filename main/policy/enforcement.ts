import type { Enforcement } from '../../common/approvals.ts'
import { parseCommandPattern } from '../../common/command-pattern.ts'
import type { Rule } from '../../common/rules.ts'
import type { AcpProfile } from '../kit/index.ts'
import { readsFiles } from './engine/actions.ts'
import { argvOf } from './engine/match-command.ts'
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

/** Whether a rule holds for an agent: because it asks about all that the rule covers, or applies the rule itself. */
export function enforcementOf(
  rule: Rule,
  { id, name, profile }: { readonly id: string; readonly name: string; readonly profile: AcpProfile },
  passed: readonly Rule[],
): Enforcement {
  const verdict = (enforced: boolean, why: string): Enforcement => ({ agent: id, name, enforced, why })
  if (rule.effect === 'allow') return verdict(true, 'Weft answers for you whenever it asks.')
  const gap = profile.unasked.find((unasked) => concerns(rule, unasked))
  if (!gap) return verdict(true, 'It asks Weft first.')
  return passed.includes(rule)
    ? verdict(true, 'The rule is passed down when it starts, and it applies the rule itself.')
    : verdict(false, GAPS[gap])
}
