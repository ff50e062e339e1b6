import { type ReactNode, useState } from 'react'
import type { Task } from '../../common/tasks.ts'
import { shortPath } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { FolderField } from '../folders/index.ts'
import { Button, Dialog, useSubmit } from '../ui/index.ts'

export default function LocateDialog({
  task,
  onClose,
}: {
  readonly task: Task
  readonly onClose: () => void
}): ReactNode {
  const [folder, setFolder] = useState(shortPath(task.project))
  const { busy, error, submit } = useSubmit(() =>
    call('tasks.relocate', { id: task.id, folder: folder.trim() }).then(onClose),
  )
  return (
    <Dialog
      title="Where is the project now?"
      description={`It is no longer at ${shortPath(task.project)}. All of its tasks will use the new place.`}
      onClose={onClose}
      onSubmit={submit}
      footer={
        <Button variant="primary" type="submit" busy={busy}>
          Use this folder
        </Button>
      }
    >
      <FolderField value={folder} error={error} onChange={setFolder} />
    </Dialog>
  )
}
