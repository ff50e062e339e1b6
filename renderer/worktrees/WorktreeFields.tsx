import { type ReactNode, useState } from 'react'
import type { FolderInfo } from '../../common/workspace.ts'
import { Button, Checkbox, Select, TextField } from '../ui/index.ts'
import { CheckFields } from './CheckFields.tsx'
import type { WorktreeChoice } from './use-worktree-choice.ts'
import styles from './worktrees.module.css'

type Repository = Exclude<FolderInfo, { off: string }>

/** No branch can have this name. */
const PRESENT = ':present'

function describeSetUp({ setUp }: WorktreeChoice): string | undefined {
  const steps = [setUp?.copy.length && `copies ${setUp.copy.join(', ')}`, setUp?.setup && `runs ${setUp.setup}`].filter(
    Boolean,
  )
  return steps.length > 0 ? `Set-up ${steps.join(' and ')}.` : undefined
}

function PreparationFields({
  choice,
  info,
}: {
  readonly choice: WorktreeChoice
  readonly info: Repository
}): ReactNode {
  if (!choice.setUp) return null
  const { copy, setup } = choice.setUp
  return (
    <div className={styles.preparation}>
      <TextField
        mono
        label="Set-up command"
        description="Runs in each new worktree before the first prompt. Your choice is kept for this project."
        placeholder="None"
        value={setup}
        onChange={(next) => choice.change({ setup: next })}
      />
      <CheckFields value={choice.setUp} onChange={choice.change} />
      {info.copyable.length > 0 && (
        <fieldset className={styles.copies}>
          <legend>Ignored files to copy</legend>
          {info.copyable.map((path) => (
            <Checkbox
              key={path}
              label={path}
              checked={copy.includes(path)}
              onChange={(on) => choice.change({ copy: on ? [...copy, path] : copy.filter((other) => other !== path) })}
            />
          ))}
        </fieldset>
      )}
    </div>
  )
}

export function WorktreeFields({
  choice,
  several,
}: {
  readonly choice: WorktreeChoice
  readonly several?: boolean
}): ReactNode {
  const { info, fields, enabled } = choice
  const [editing, setEditing] = useState(false)
  // In a small window the proposal itself is below the fold, and must not be accepted unseen.
  const proposal =
    enabled && info && info.off === undefined && !info.settled
      ? [describeSetUp(choice), choice.setUp?.check && `The check is ${choice.setUp.check}.`]
          .filter(Boolean)
          .join(' ') || undefined
      : undefined
  return (
    <>
      <Checkbox
        label={several ? 'Each in its own worktree' : 'In its own worktree'}
        description={
          info?.off ??
          proposal ??
          'A separate checkout on a new branch. Your folder stays as it is until you land the work.'
        }
        disabled={info?.off !== undefined}
        checked={enabled}
        onChange={choice.want}
      />
      {enabled && info && info.off === undefined && info.settled && !editing && (
        <div className={styles.summary}>
          <span className="truncate">{describeSetUp(choice) ?? 'No set-up.'}</span>
          <Button size="small" variant="ghost" onClick={() => setEditing(true)}>
            Branch and set-up…
          </Button>
        </div>
      )}
      {enabled && info && info.off === undefined && (!info.settled || editing) && (
        <>
          <div className={styles.pair}>
            <Select
              label="Base"
              value={fields.base ?? PRESENT}
              options={[
                { value: PRESENT, label: 'Your present state', description: 'With uncommitted and untracked work' },
                ...info.branches.map((value) => ({ value, label: value })),
              ]}
              onChange={(base) => choice.change({ base: base === PRESENT ? undefined : base })}
            />
            <TextField
              label={several ? 'Branch prefix' : 'Branch'}
              placeholder="Named from the prompt"
              value={fields.branch ?? ''}
              onChange={(branch) => choice.change({ branch })}
            />
          </div>
          <PreparationFields choice={choice} info={info} />
        </>
      )}
    </>
  )
}
