import type { UserAnswer, Verdict } from '../../../common/approvals.ts'
import type { Conclusion } from './rows.ts'

export const byPolicy = ({ effect, reason, rule }: Verdict): Conclusion => ({
  effect,
  reason,
  rule,
  outcome: effect === 'allow' ? 'allowed' : 'rejected',
  by: 'policy',
})

export const notAllowable = ({ effect }: Verdict): Conclusion => ({
  effect,
  reason: 'The agent offered no way to allow this call alone.',
  outcome: 'rejected',
  by: 'policy',
})

export const allowedBefore = ({ effect }: Verdict): Conclusion => ({
  effect,
  reason: 'You had just allowed this command, and the agent tried it in the sandbox first.',
  outcome: 'allowed',
  by: 'user',
})

export function byAnswer({ effect, reason, rule }: Verdict, answer: UserAnswer | 'nobody'): Conclusion {
  if (answer === 'nobody')
    return { effect, rule, reason: `${reason} Nobody was there to approve it.`, outcome: 'rejected', by: 'policy' }
  if (answer.allow) return { effect, reason, rule, outcome: 'allowed', by: 'user' }
  return { effect, reason, rule, outcome: 'rejected', by: 'user', note: answer.note?.trim() || undefined }
}
