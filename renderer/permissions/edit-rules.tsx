import type { Rule } from '../../common/rules.ts'
import { call } from '../connection/index.ts'
import { onDemand, showDialog } from '../ui/index.ts'

const RuleDialog = onDemand(() => import('./RuleDialog.tsx'))

export interface RuleEditing {
  readonly title: string
  /** The verb on the button that saves. */
  readonly action: string
  readonly rules: readonly Rule[]
  /** The saved rule that is being changed. */
  readonly replaces?: Rule
  readonly fixedEffect?: boolean
  /** A failure is shown in the dialog, which stays open. */
  readonly save: (rules: readonly Rule[]) => Promise<unknown>
}

/** Lets the user edit rules, and see what they would have changed, before they are saved. */
export const editRules = (editing: RuleEditing): void =>
  showDialog((close) => <RuleDialog {...editing} onClose={close} />)

/** Edits one rule of the settings, or a new one. */
export const editRule = (rule: Rule, replaces?: Rule): void =>
  editRules({
    title: replaces ? 'Edit rule' : 'New rule',
    action: 'Save rule',
    rules: [rule],
    replaces,
    save: ([edited]) => call('policy.saveRule', { rule: edited, replaces }),
  })
