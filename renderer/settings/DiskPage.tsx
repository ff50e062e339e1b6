import { FolderOpen, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { DiskKind, DiskPart } from '../../common/disk.ts'
import { openView, shortPath, type View } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import {
  attempt,
  Banner,
  Button,
  Card,
  confirm,
  formatBytes,
  IconButton,
  Page,
  Row,
  Spinner,
  toastError,
  useSubmit,
} from '../ui/index.ts'
import styles from './DiskPage.module.css'

interface Kind {
  readonly title: string
  readonly description: string
  /** Where the user makes it smaller, if not on this page. */
  readonly managedIn?: { readonly label: string; readonly view: View }
  /** All of it can be cleared at once. With a `warning`, the user is asked first. */
  readonly clears?: { readonly warning?: string }
}

const KINDS: Readonly<Record<DiskKind, Kind>> = {
  worktrees: {
    title: 'Worktrees',
    description: 'Each goes, packages and all, when its task is finished or discarded.',
    managedIn: { label: 'Tasks', view: { type: 'tasks' } },
  },
  leftovers: {
    title: 'Leftovers and saved work',
    description: 'Files that may exist nowhere else. They stay until you delete them.',
  },
  caches: {
    title: 'Package caches',
    description: 'What confined agents downloaded. It is fetched again when needed.',
    clears: {},
  },
  history: {
    title: 'History',
    description: 'Transcripts, the search index, and the bundled agents’ conversations.',
    managedIn: { label: 'History', view: { type: 'history' } },
  },
  checkpoints: { title: 'Checkpoints', description: 'What a rewind needs. They go when their session is deleted.' },
  agents: {
    title: 'Installed agents',
    description: 'The agents that Weft installed for you.',
    managedIn: { label: 'Agents', view: { type: 'settings', page: 'agents' } },
  },
  backups: {
    title: 'Backups',
    description: 'The history as it was before an upgrade. It goes after 14 days.',
    clears: { warning: 'Without them you cannot take your history back to the earlier version of Weft.' },
  },
  logs: { title: 'Logs', description: 'What Weft noted about its own faults.', clears: {} },
  other: { title: 'Other', description: 'Settings, the window’s profile, and confined agents’ state and stashes.' },
}

const sizeOf = (parts: readonly DiskPart[]): number => parts.reduce((sum, { bytes }) => sum + bytes, 0)

/** Clears parts, once the user has agreed to `question` if there is one. */
function useClear(
  parts: readonly DiskPart[],
  question: { readonly title: string; readonly message: ReactNode } | undefined,
  onCleared: () => void,
): ReturnType<typeof useSubmit> {
  return useSubmit(async () => {
    if (question && !(await confirm({ ...question, action: 'Delete', danger: true }))) return
    await call('disk.clear', { paths: parts.map(({ path }) => path) }).finally(onCleared)
  }, toastError)
}

function Item({ part, onCleared }: { readonly part: DiskPart; readonly onCleared: () => void }): ReactNode {
  const { kind, name, note, path, bytes } = part
  const message = (
    <>
      {note} This may be the only copy, and deleting it cannot be undone.
      <code className={styles.path}>{shortPath(path)}</code>
    </>
  )
  const { busy, submit } = useClear([part], { title: `Delete what is left of “${name}”?`, message }, onCleared)
  return (
    <li className={styles.item}>
      <span className={styles.name}>
        {name} <span className={styles.note}>{note}</span>
      </span>
      <span className={styles.size}>{formatBytes(bytes)}</span>
      <span className={styles.action}>
        {kind === 'leftovers' && (
          <>
            <IconButton
              size="small"
              icon={FolderOpen}
              label={`Open what is left of ${name}`}
              onClick={() => attempt(() => call('host.openInEditor', { path }))}
            />
            <IconButton
              size="small"
              icon={Trash2}
              label={`Delete what is left of ${name}`}
              busy={busy}
              onClick={submit}
            />
          </>
        )}
      </span>
    </li>
  )
}

interface KindProps extends Kind {
  readonly parts: readonly DiskPart[]
  readonly onCleared: () => void
}

function KindRow({ title, description, managedIn, clears, parts, onCleared }: KindProps): ReactNode {
  const subject = `the ${title.toLowerCase()}`
  const question = clears?.warning ? { title: `Delete ${subject}?`, message: clears.warning } : undefined
  const { busy, submit } = useClear(parts, question, onCleared)
  const bytes = sizeOf(parts)
  const named = parts.filter((part) => part.name !== undefined && (part.bytes > 0 || !clears))
  return (
    <div role="group" aria-label={title}>
      <Row
        title={title}
        description={description}
        actions={
          <>
            <strong className={styles.size}>{formatBytes(bytes)}</strong>
            <span className={styles.action}>
              {managedIn && (
                <Button size="small" aria-label={`Go to ${managedIn.label}`} onClick={() => openView(managedIn.view)}>
                  {managedIn.label}
                </Button>
              )}
              {clears && (
                <Button size="small" aria-label={`Clear ${subject}`} busy={busy} onClick={submit}>
                  Clear
                </Button>
              )}
            </span>
          </>
        }
      >
        {named.length > 0 && (
          <ul className={styles.items}>
            {named.map((part) => (
              <Item key={part.path} part={part} onCleared={onCleared} />
            ))}
          </ul>
        )}
      </Row>
    </div>
  )
}

export function DiskPage(): ReactNode {
  const { value: parts, error, reload } = useCall('disk.parts', {})
  return (
    <Page title="Disk" description={parts && `Weft’s files take ${formatBytes(sizeOf(parts))}.`}>
      {error && <Banner tone="danger">{error.message}</Banner>}
      {!parts && !error && <Spinner label="Measuring" />}
      {parts && (
        <Card>
          {Object.entries(KINDS).map(([id, kind]) => (
            <KindRow key={id} {...kind} parts={parts.filter((part) => part.kind === id)} onCleared={reload} />
          ))}
        </Card>
      )}
    </Page>
  )
}
