import { type ReactNode, useState } from 'react'
import type { HandOffPurpose } from '../../common/workspace.ts'
import { loadSessions, openSession, useSession } from '../app/index.ts'
import { call, useCall, useFeed } from '../connection/index.ts'
import { useAgentOptions } from './use-agent-options.tsx'
import { Banner, Checkbox, Dialog, plural, Select, TextArea, useSubmit } from '../ui/index.ts'

export interface HandOffStart {
  readonly sessionId: string
  readonly purpose: HandOffPurpose
  /** For a fork: an item of the last turn to carry over. */
  readonly item?: number
}

const wording: Record<HandOffPurpose, Record<'title' | 'description' | 'action', string>> = {
  continue: {
    title: 'Continue with another agent',
    description: 'A new session takes over the same files. This one stays in history.',
    action: 'Continue',
  },
  fork: {
    title: 'Fork',
    description: 'A new session goes on from this point, and this one stays as it is.',
    action: 'Fork',
  },
  review: {
    title: 'Ask another agent to review',
    description:
      'It gets the conversation and the diff, and can read the files but not change them. Its findings come as comments in Changes.',
    action: 'Review',
  },
}

export default function HandOffDialog({
  onClose,
  ...start
}: HandOffStart & { readonly onClose: () => void }): ReactNode {
  const { sessionId, purpose, item } = start
  const source = useSession(sessionId)?.agent
  const options = useAgentOptions()
  const loaded = useCall('runs.account', { sessionId, item, review: purpose === 'review' })
  const files = useFeed('workspace.watch', purpose === 'fork' ? { sessionId } : undefined).value
  const [picked, setPicked] = useState<string>()
  const [edited, setEdited] = useState<string>()
  const [ownFiles, setOwnFiles] = useState(true)

  const usable = options.filter(({ disabled }) => !disabled).map(({ value }) => value)
  const preferred = { continue: undefined, fork: source, review: 'reviewer' }[purpose]
  const agent =
    picked ??
    usable.find((id) => id === preferred) ??
    usable.find((id) => id !== source && id !== 'reviewer') ??
    usable[0]
  const account = edited ?? loaded.value
  const worktree = ownFiles && files !== undefined && !files.off

  const { busy, error, submit } = useSubmit(async () => {
    if (agent === undefined || account === undefined) return
    const created = await call('runs.handOff', { ...start, agent, account, worktree })
    await loadSessions([created])
    onClose()
    openSession(created, { split: purpose === 'continue' ? undefined : 'right' })
  })

  const { action, ...heading } = wording[purpose]
  return (
    <Dialog
      {...heading}
      size="large"
      onClose={onClose}
      onSubmit={submit}
      action={{ label: action, busy, disabled: agent === undefined || account === undefined }}
    >
      {(error ?? loaded.error) && <Banner tone="danger">{error ?? loaded.error?.message}</Banner>}
      <Select
        label="Agent"
        value={agent}
        options={options}
        placeholder="No agent is ready. Set one up in Settings."
        onChange={setPicked}
      />
      {files && (
        <Checkbox
          label="In its own worktree"
          description={
            files.off ?? `With the files as they ${item === undefined ? 'are now' : 'were after this turn'}.`
          }
          disabled={files.off !== undefined}
          checked={worktree}
          onChange={setOwnFiles}
        />
      )}
      {!loaded.error && (
        <TextArea
          mono
          label="What the agent will be told"
          description={`${plural(account?.length ?? 0, 'character')}. You can edit it.`}
          rows={12}
          value={account ?? ''}
          disabled={account === undefined}
          onChange={setEdited}
        />
      )}
    </Dialog>
  )
}
