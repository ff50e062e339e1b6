import { type ReactNode, useEffect, useState } from 'react'
import type { ImportProgress } from '../../../common/history.ts'
import { useAgents } from '../../agents/index.ts'
import { type Payload, subscribe } from '../../connection/index.ts'
import { AgentMark, Banner, Button, Dialog, plural, Select, TextField } from '../../ui/index.ts'
import styles from './AgentImportDialog.module.css'

function Progress({ progress }: { readonly progress: ImportProgress }): ReactNode {
  const { phase, found, imported, known, failed, current } = progress
  const handled = imported + known + failed.length
  if (phase !== 'done') {
    return (
      <div className={styles.progress}>
        <progress aria-label="Import" max={found} value={phase === 'listing' ? undefined : handled} />
        <p className="truncate">
          {phase === 'listing'
            ? `Looking for sessions… ${found} so far`
            : `${Math.min(handled + 1, found)} of ${found}: ${current}`}
        </p>
      </div>
    )
  }
  return (
    <Banner
      tone={failed.length > 0 ? 'warning' : imported > 0 ? 'success' : 'neutral'}
      title={found === 0 ? 'The agent has no sessions there' : `Imported ${plural(imported, 'session')}`}
    >
      {known > 0 && <p>{plural(known, 'session was', 'sessions were')} already here.</p>}
      {failed.length > 0 && (
        <ul className={styles.failures} tabIndex={0} aria-label="Sessions that failed">
          {failed.map(({ title, message }, position) => (
            <li key={position}>
              <strong>{title}</strong>: {message}
            </li>
          ))}
        </ul>
      )}
    </Banner>
  )
}

export function AgentImportDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const usable = useAgents()?.filter(({ kind, status }) => kind !== 'bundled' && kind !== 'own' && status !== 'missing')
  const [chosen, setChosen] = useState<string>()
  const [folder, setFolder] = useState('')
  const [request, setRequest] = useState<Payload<'history.importAgent'>>()
  const [progress, setProgress] = useState<ImportProgress>()
  const [error, setError] = useState<Error>()
  const agent = chosen ?? usable?.[0]?.id

  useEffect(() => {
    if (!request) return undefined
    return subscribe('history.importAgent', () => request, {
      once: true,
      onValue: setProgress,
      onEnd: () => setRequest(undefined),
      onError(failure) {
        setError(failure)
        setProgress(undefined)
        setRequest(undefined)
      },
    })
  }, [request])

  function start(): void {
    if (!agent || request) return
    setError(undefined)
    setProgress(undefined)
    setRequest({ agent, cwd: folder.trim() || undefined })
  }

  return (
    <Dialog
      title="Import from an agent"
      description="Brings in the sessions that you had with an agent elsewhere, to search and continue here. None is imported twice."
      onClose={onClose}
      onSubmit={start}
      footer={
        <>
          <Button onClick={onClose}>{progress?.phase === 'done' ? 'Done' : 'Cancel'}</Button>
          <Button type="submit" variant="primary" busy={request !== undefined} disabled={!agent}>
            Import
          </Button>
        </>
      }
    >
      {usable?.length === 0 ? (
        <Banner>No outside agent is installed. Add one under Settings, Agents.</Banner>
      ) : (
        <>
          <Select
            label="Agent"
            value={agent}
            disabled={request !== undefined}
            options={(usable ?? []).map(({ id, name }) => ({ value: id, label: name, icon: <AgentMark agent={id} /> }))}
            onChange={setChosen}
          />
          <TextField
            mono
            label="Only from this folder"
            placeholder="Any folder"
            description="Some agents list their sessions only one folder at a time."
            disabled={request !== undefined}
            value={folder}
            onChange={setFolder}
          />
        </>
      )}
      {progress && <Progress progress={progress} />}
      {error && <Banner tone="danger">{error.message}</Banner>}
    </Dialog>
  )
}
