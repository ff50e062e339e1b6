import { Sparkles } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Task } from '../../common/tasks.ts'
import { useAgentName } from '../agents/index.ts'
import { call, useCall } from '../connection/index.ts'
import { attempt, Banner, Button, Checkbox, Dialog, matchesShortcut, Select, TextArea, useSubmit } from '../ui/index.ts'
import { land } from './actions.tsx'
import styles from './tasks.module.css'

/** Land, with a look at its commit message and its branch first. */
export default function LandDialog({
  task,
  onClose,
}: {
  readonly task: Task
  readonly onClose: () => void
}): ReactNode {
  const { id, project } = task
  const agentName = useAgentName(task.agent)
  const saved = useCall('tasks.message', { id })
  const folder = useCall('workspace.inspect', { folder: project }).value
  const [edited, setEdited] = useState<string>()
  const [target, setTarget] = useState(task.target ?? undefined)
  const [keepCommits, setKeepCommits] = useState(false)
  const message = edited ?? saved.value ?? ''
  const others = folder && folder.off === undefined ? folder.branches.filter((name) => name !== task.branch) : []
  const branches = [...new Set([...(task.target ? [task.target] : []), ...others])]

  const draft = useSubmit(async () => {
    const { title, body } = await call('tasks.draft', { id, kind: 'commit' })
    setEdited(`${title}\n\n${body}`.trim())
  })

  const isComplete = message.trim() !== '' && target !== undefined
  function submit(): void {
    if (!isComplete) return
    onClose()
    attempt(() => land([task], { message, target, keepCommits }))
  }

  return (
    <Dialog
      title={`Land “${task.title}”`}
      description="Weft commits the work, merges the branch’s new commits into it, runs the check, and only then moves the branch."
      onClose={onClose}
      onSubmit={submit}
      footer={
        <>
          <Button variant="ghost" icon={Sparkles} className={styles.aside} busy={draft.busy} onClick={draft.submit}>
            Have {agentName} write it
          </Button>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" disabled={!isComplete}>
            Land
          </Button>
        </>
      }
    >
      {(draft.error ?? saved.error) && <Banner tone="danger">{draft.error ?? saved.error?.message}</Banner>}
      <TextArea
        label="Commit message"
        rows={6}
        value={message}
        onChange={setEdited}
        onKeyDown={(event) => matchesShortcut(event, 'Mod+Enter') && submit()}
      />
      <Select
        label="Branch"
        value={target}
        options={branches.map((value) => ({ value, label: value }))}
        onChange={setTarget}
      />
      <Checkbox
        label="Keep its commits"
        description="Otherwise the work becomes one commit."
        checked={keepCommits}
        onChange={setKeepCommits}
      />
    </Dialog>
  )
}
