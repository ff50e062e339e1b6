import { X } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import type { Rule } from '../../common/rules.ts'
import { Banner, Dialog, IconButton, useSubmit } from '../ui/index.ts'
import type { RuleEditing } from './edit-rules.tsx'
import styles from './permissions.module.css'
import { draftProblem, EffectFields, OutsideField, ScopeFields, SubjectFields, tidy } from './rule-fields.tsx'
import { RulePreview } from './RulePreview.tsx'

export default function RuleDialog(props: RuleEditing & { readonly onClose: () => void }): ReactNode {
  const { title, action, replaces, fixedEffect, onClose } = props
  const [drafts, setDrafts] = useState(props.rules)
  const firstField = useRef<HTMLInputElement>(null)
  const [first] = drafts
  const several = drafts.length > 1
  const changeAll = (change: Partial<Rule>): void => setDrafts(drafts.map((draft) => ({ ...draft, ...change })))
  const valid = drafts.every((draft) => !draftProblem(draft))

  function leaveOut(index: number): void {
    firstField.current?.focus()
    setDrafts(drafts.toSpliced(index, 1))
  }

  const { busy, error, submit } = useSubmit(() => props.save(drafts.map(tidy)).then(onClose))

  return (
    <Dialog
      title={title}
      description={
        several
          ? `One rule for each part${first?.outside ? ', also outside the sandbox' : ''}. A last * stands for any further arguments.`
          : undefined
      }
      initialFocus={firstField}
      onClose={onClose}
      onSubmit={() => valid && submit()}
      action={{ label: action, busy, disabled: !valid }}
    >
      {error && <Banner tone="danger">{error}</Banner>}
      {first && !fixedEffect && <EffectFields draft={first} onChange={changeAll} />}
      {drafts.map((draft, index) => (
        <div key={index} className={styles.draft}>
          <SubjectFields
            draft={draft}
            brief={several}
            fieldRef={index === 0 ? firstField : undefined}
            onChange={(change) => setDrafts(drafts.with(index, { ...draft, ...change }))}
          />
          {several && <IconButton icon={X} label="Leave this rule out" onClick={() => leaveOut(index)} />}
        </div>
      ))}
      {first && !several && <OutsideField draft={first} onChange={changeAll} />}
      {first && <ScopeFields draft={first} brief={several} onChange={changeAll} />}
      <RulePreview rules={valid ? drafts.map(tidy) : undefined} replaces={replaces} />
    </Dialog>
  )
}
