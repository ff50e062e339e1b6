import { ArrowUp, ListPlus, Paperclip, RotateCw, Square, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import type { SessionState } from '../../common/sessions.ts'
import { useAgentName } from '../agents/index.ts'
import { isRunning, loadDraft, openView, setPane, shortcutOf, useDraftValue } from '../app/index.ts'
import { SessionPermissions } from '../approvals/index.ts'
import { call } from '../connection/index.ts'
import { attempt, Banner, Button, IconButton } from '../ui/index.ts'
import { AttachmentChips } from './AttachmentChips.tsx'
import styles from './Composer.module.css'
import { ContextMeter } from './ContextMeter.tsx'
import { MessageInput } from './MessageInput.tsx'
import { Queue, Sending } from './Queue.tsx'
import { attachFiles, clearFailure, connectAgent, retry, send, useContact } from './sending.ts'
import { LooseModeBadge, SessionOptions } from './SessionOptions.tsx'

function FailureBanner({ id: sessionId, problem }: Pick<SessionState, 'id' | 'problem'>): ReactNode {
  const own = useContact(sessionId).failure
  const failure = own ?? problem
  if (!failure) return null
  const { message, detail, fix, kind } = failure
  async function goWithoutSandbox(): Promise<void> {
    await call('settings.set', { path: ['sandbox'], value: 'if-available' })
    connectAgent(sessionId)
    setPane(sessionId, { wantsFocus: true })
  }
  return (
    <Banner
      tone={kind === 'no-sandbox' ? 'warning' : 'danger'}
      actions={
        <>
          {kind === 'no-sandbox' && (
            <Button size="small" data-tooltip="Weft will not ask again" onClick={() => attempt(goWithoutSandbox)}>
              Go on without a sandbox
            </Button>
          )}
          {fix && (
            <Button size="small" onClick={() => openView({ type: 'settings', page: fix })}>
              {fix === 'agents' ? 'Open Agents' : 'Open Models'}
            </Button>
          )}
          {own && <IconButton size="small" icon={X} label="Dismiss" onClick={() => clearFailure(sessionId)} />}
        </>
      }
    >
      <span className={styles.message}>{message}</span>
      {detail && (
        <pre className={styles.detail} tabIndex={0}>
          {detail}
        </pre>
      )}
    </Banner>
  )
}

function RetryBar({ state }: { readonly state: SessionState }): ReactNode {
  if (state.outcome !== 'error' || isRunning(state)) return null
  return (
    <div className={styles.retry}>
      <span className="truncate">The last turn failed</span>
      <Button size="small" variant="ghost" icon={RotateCw} onClick={() => void retry(state.id)}>
        Retry
      </Button>
    </div>
  )
}

function AttachButton({ onFiles }: { readonly onFiles: (files: File[]) => void }): ReactNode {
  const picker = useRef<HTMLInputElement>(null)
  return (
    <>
      <IconButton
        size="small"
        icon={Paperclip}
        label="Attach files"
        className={styles.attach}
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])])
          target.value = ''
        }}
      />
    </>
  )
}

export function Composer({ state }: { readonly state: SessionState }): ReactNode {
  const { id: sessionId, accepts, elsewhere } = state
  const agentName = useAgentName(state.agent)
  const running = isRunning(state)
  const filled = useDraftValue(
    sessionId,
    ({ text, attachments }) => /\S/.test(text) || attachments.some((block) => block.type !== 'resource_link'),
  )
  useEffect(() => void loadDraft(sessionId), [sessionId])

  // Once for each visit, so that an agent that cannot start is not tried again with every key.
  const warmed = useRef(false)
  useEffect(() => void (warmed.current = false), [])
  function warmUp(): void {
    if (warmed.current || running) return
    warmed.current = true
    connectAgent(sessionId)
  }

  function submit(): void {
    setPane(sessionId, { wantsFocus: true })
    if (filled) void send(sessionId, accepts)
  }

  function stop(): void {
    setPane(sessionId, { wantsFocus: true })
    attempt(() => call('sessions.stop', { sessionId }))
  }

  return (
    <div className={styles.composer}>
      <FailureBanner id={sessionId} problem={state.problem} />
      <RetryBar state={state} />
      <Queue state={state} />
      <Sending state={state} />
      <div className={styles.box}>
        <AttachmentChips sessionId={sessionId} accepts={accepts} />
        <MessageInput
          sessionId={sessionId}
          placeholder={running && !elsewhere ? 'Queue a follow-up' : `Message ${agentName}`}
          commands={state.controls.commands ?? []}
          onType={warmUp}
          onSend={submit}
        />
        <div className={styles.toolbar}>
          <SessionOptions state={state} />
          <SessionPermissions sessionId={sessionId} />
          <LooseModeBadge state={state} />
          <span className={styles.spacer} />
          <ContextMeter sessionId={sessionId} context={state.controls.context} />
          <AttachButton
            onFiles={(files) => {
              warmUp()
              void attachFiles(sessionId, files)
            }}
          />
          {running && !elsewhere ? (
            <>
              {filled && (
                <IconButton
                  variant="primary"
                  icon={ListPlus}
                  label="Send when this turn ends"
                  shortcut="Enter"
                  onClick={submit}
                />
              )}
              <IconButton
                variant="secondary"
                icon={Square}
                label="Stop"
                className={styles.stop}
                shortcut={shortcutOf('session.stop')}
                busy={state.activity === 'stopping'}
                onClick={stop}
              />
            </>
          ) : (
            <IconButton
              variant={filled ? 'primary' : 'secondary'}
              icon={ArrowUp}
              label="Send"
              shortcut="Enter"
              disabled={elsewhere}
              onClick={submit}
            />
          )}
        </div>
      </div>
    </div>
  )
}
