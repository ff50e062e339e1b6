import { Play } from 'lucide-react'
import { type FormEvent, type ReactNode, useState } from 'react'
import { isRunning } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { attempt, Button, TextField } from '../ui/index.ts'
import styles from './compare.module.css'
import type { Run } from './use-runs.ts'

/** Runs one command in the worktree of every run that has finished and is still open. */
export function CheckForm({ runs, folder }: { readonly runs: readonly Run[]; readonly folder: string }): ReactNode {
  const info = useCall('workspace.inspect', { folder }).value
  const [typed, setTyped] = useState<string>()
  const command = typed ?? (info?.off === undefined ? info?.preparation.check : undefined) ?? ''
  const ready = runs.filter(
    ({ session, state }) => state?.worktree && state.worktree.phase !== 'closed' && !isRunning(session),
  )
  const checking = runs.filter(({ state }) => state?.worktree?.check && state.worktree.check.exitCode === undefined)

  function start(event: FormEvent): void {
    event.preventDefault()
    attempt(() => call('workspace.remember', { folder, check: command }))
    for (const { sessionId } of ready) attempt(() => call('workspace.check', { sessionId, command }))
  }

  const cancel = (): void =>
    checking.forEach(({ sessionId }) => attempt(() => call('workspace.stopCheck', { sessionId })))

  return (
    <form className={styles.line} onSubmit={start}>
      <TextField
        mono
        hideLabel
        label="Check command"
        className={styles.grow}
        placeholder="A command to run in each worktree, such as the tests"
        value={command}
        onChange={setTyped}
      />
      {checking.length > 0 && <Button onClick={cancel}>Cancel</Button>}
      <Button type="submit" icon={Play} disabled={!command.trim() || ready.length === 0}>
        Run check
      </Button>
    </form>
  )
}
