import { type ReactNode, useRef, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import { Banner, Button, Dialog } from '../ui/index.ts'
import type { RuleEditing } from './edit-rules.tsx'
import styles from './permissions.module.css'
import { draftProblem, RuleForm, tidy } from './RuleForm.tsx'
import { RulePreview } from './RulePreview.tsx'

export default function RuleDialog(props: RuleEditing & { readonly onClose: () => void }): ReactNode {
  const { title, action, replaces, fixedEffect, onClose } = props
  const [drafts, setDrafts] = useState(props.rules)
  const [saving, setSaving] = useState(false)
  const [failure, setFailure] = useState<string>()
  const firstField = useRef<HTMLInputElement>(null)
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
      description={drafts.length > 1 ? 'Each part of the request needs a rule.' : undefined}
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
      {drafts.map((draft, index) => (
        <div key={index} className={styles.draft}>
          <RuleForm
            fieldRef={index === 0 ? firstField : undefined}
            draft={draft}
            fixedEffect={fixedEffect}
            onChange={(next) => setDrafts(drafts.with(index, next))}
          />
        </div>
      ))}
      <RulePreview rules={valid ? drafts.map(tidy) : undefined} replaces={replaces} />
    </Dialog>
  )
}
