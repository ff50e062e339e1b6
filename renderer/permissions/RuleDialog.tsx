import { type ReactNode, useRef, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { Rule } from '../../common/rules.ts'
import { Banner, Button, Dialog } from '../ui/index.ts'
import type { RuleEditing } from './edit-rules.tsx'
import { draftProblem, EffectFields, ScopeFields, SubjectFields, tidy } from './rule-fields.tsx'
import { RulePreview } from './RulePreview.tsx'

export default function RuleDialog(props: RuleEditing & { readonly onClose: () => void }): ReactNode {
  const { title, action, replaces, fixedEffect, onClose } = props
  const [drafts, setDrafts] = useState(props.rules)
  const [saving, setSaving] = useState(false)
  const [failure, setFailure] = useState<string>()
  const firstField = useRef<HTMLInputElement>(null)
  const [first] = drafts
  const several = drafts.length > 1
  const changeAll = (change: Partial<Rule>): void => setDrafts(drafts.map((draft) => ({ ...draft, ...change })))
  const valid = drafts.every((draft) => !draftProblem(draft))

  function save(): void {
    if (!valid || saving) return
    setSaving(true)
    props.save(drafts.map(tidy)).then(onClose, (error: unknown) => {
      setSaving(false)
      setFailure(messageOf(error))
    })
  }

  return (
    <Dialog
      title={title}
      description={
        several ? 'Each part of the request needs a rule. A last * stands for any further arguments.' : undefined
      }
      initialFocus={firstField}
      onClose={onClose}
      onSubmit={save}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" disabled={!valid} busy={saving}>
            {action}
          </Button>
        </>
      }
    >
      {failure && <Banner tone="danger">{failure}</Banner>}
      {first && !fixedEffect && <EffectFields draft={first} onChange={changeAll} />}
      {drafts.map((draft, index) => (
        <SubjectFields
          key={index}
          draft={draft}
          brief={several}
          fieldRef={index === 0 ? firstField : undefined}
          onChange={(change) => setDrafts(drafts.with(index, { ...draft, ...change }))}
        />
      ))}
      {first && <ScopeFields draft={first} brief={several} onChange={changeAll} />}
      <RulePreview rules={valid ? drafts.map(tidy) : undefined} replaces={replaces} />
    </Dialog>
  )
}
