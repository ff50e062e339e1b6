import { ArchiveRestore, FolderOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import { call, useCall } from '../../connection/index.ts'
import {
  attempt,
  Banner,
  baseName,
  Button,
  Card,
  CopyButton,
  Dialog,
  formatDateTime,
  IconButton,
  Row,
  showDialog,
  Spinner,
} from '../../ui/index.ts'

function SavedWorkDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const { value: saved, error } = useCall('workspace.savedWork', {})
  return (
    <Dialog
      size="large"
      title="Saved work"
      description="Work from deleted sessions that may exist nowhere else. It stays until you delete it. Patches are for git apply."
      onClose={onClose}
      footer={<Button onClick={onClose}>Done</Button>}
    >
      {error && <Banner tone="danger">{error.message}</Banner>}
      {!saved && !error && <Spinner label="Looking for saved work" />}
      {saved?.length === 0 && <Banner>No deleted session has left any work.</Banner>}
      {saved && saved.length > 0 && (
        <Card>
          {saved.map(({ path, reason, at }) => (
            <Row
              key={path}
              title={baseName(path)}
              description={`${formatDateTime(at)} · ${reason}`}
              actions={
                <>
                  <CopyButton label={`Copy the path of ${baseName(path)}`} text={path} />
                  <IconButton
                    size="small"
                    icon={FolderOpen}
                    label={`Open ${baseName(path)} in the editor`}
                    onClick={() => attempt(() => call('host.openInEditor', { path }))}
                  />
                </>
              }
            />
          ))}
        </Card>
      )}
    </Dialog>
  )
}

export function SavedWorkButton(): ReactNode {
  return (
    <Button icon={ArchiveRestore} onClick={() => showDialog((close) => <SavedWorkDialog onClose={close} />)}>
      Saved work
    </Button>
  )
}
