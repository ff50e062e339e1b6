import {
  FilePen,
  FileSearch,
  FileX,
  GitFork,
  Globe,
  type LucideIcon,
  ShieldOff,
  SquareTerminal,
  Wrench,
} from 'lucide-react'
import { type KeyboardEvent, type MouseEvent, type ReactNode, useId, useRef, useState } from 'react'
import { CONNECT, type PendingRequest, subjectOf, type UserAnswer, type Verdict } from '../../common/approvals.ts'
import { ruleSubject } from '../../common/rules.ts'
import { useAgentName } from '../agents/index.ts'
import { call } from '../connection/index.ts'
import { editRules, Reason } from '../permissions/index.ts'
import { attempt, Button, isComposing, Kbd, TextField } from '../ui/index.ts'
import styles from './approvals.module.css'
import { useNote } from './pending.ts'
import { RequestBody } from './RequestBody.tsx'
import { taskOrderIn, TaskRequest } from './TaskRequest.tsx'

const MAX_REASONS = 3

function headingOf(request: PendingRequest, agentName: string): [LucideIcon, string] {
  const { name, outside, detail } = request
  const { kind, command, url, diffs } = detail
  if (name === CONNECT) return [Globe, `${agentName} wants to connect to ${subjectOf(request)}`]
  if (taskOrderIn(request)) return [GitFork, `${agentName} wants to start a task`]
  if (outside) return [ShieldOff, 'Run a command outside the sandbox']
  if (command || kind === 'execute') return [SquareTerminal, 'Run a command']
  if (kind === 'delete') return [FileX, 'Delete']
  if (kind === 'move') return [FilePen, 'Move']
  if (kind === 'edit' || diffs?.length) return [FilePen, (diffs?.length ?? 1) > 1 ? 'Change files' : 'Change a file']
  if (url) return [Globe, 'Fetch']
  if (kind === 'read' || kind === 'search') return [FileSearch, kind === 'read' ? 'Read' : 'Search']
  return [Wrench, `Use ${name}`]
}

/** The reasons for asking, the most important first. Commands that only lack a rule are named in one sentence. */
function reasonsOf(verdict: Verdict): string[] {
  const asking = [verdict, ...verdict.findings].filter(({ effect }) => effect === 'ask')
  const reasons = [...new Set(asking.map(({ reason }) => reason))]
  const commandIn = (reason: string): string | undefined => /^No rule allows running (`.*`)\.$/s.exec(reason)?.[1]
  const commands = reasons.flatMap((reason) => commandIn(reason) ?? [])
  if (commands.length < 2) return reasons
  const listed =
    commands.length > MAX_REASONS ? 'the marked commands' : `${commands.slice(0, -1).join(', ')} or ${commands.at(-1)}`
  return [...reasons.filter((reason) => !commandIn(reason)), `No rule allows ${listed}.`]
}

function allowHint({ name, outside, detail }: PendingRequest): string | undefined {
  if (name === CONNECT) return 'Allow this host until the turn ends'
  if (outside) return 'It runs with your keys and logins. Only denied paths stay hidden'
  return detail.command && 'If the sandbox stops it, the agent may run this same command outside, once'
}

interface ApprovalCardProps {
  readonly request: PendingRequest
  /** At the end of the heading. */
  readonly aside?: ReactNode
  /** Called as the card is answered, to take the focus from it. */
  readonly onAnswer: () => void
}

export function ApprovalCard({ request, aside, onAnswer }: ApprovalCardProps): ReactNode {
  const { id: requestId, verdict, proposed } = request
  const id = useId()
  const root = useRef<HTMLDivElement>(null)
  const [note, setNote] = useNote(requestId)
  // The note's field takes the focus only when it was opened on this card, not when it comes with a half-typed note.
  const [wantsNote, setWantsNote] = useState(false)
  const [answered, setAnswered] = useState(false)
  const [Icon, heading] = headingOf(request, useAgentName(request.agent))
  const reasons = reasonsOf(verdict)
  const order = taskOrderIn(request)

  async function answer(given: UserAnswer): Promise<void> {
    if (root.current?.contains(document.activeElement)) onAnswer()
    setAnswered(true)
    await call('policy.answer', { requestId, answer: given }).catch((error: unknown) => {
      setAnswered(false)
      throw error
    })
  }
  if (answered) return null

  const canRemember = proposed.length > 0
  const actions = {
    y: () => answer({ allow: true }),
    s: () => canRemember && answer({ allow: true, remember: { scope: 'session', rules: proposed } }),
    a: () =>
      canRemember &&
      editRules({
        title: 'Always allow',
        action: 'Save and continue',
        rules: proposed,
        fixedEffect: true,
        save: (rules) => answer({ allow: true, remember: { scope: 'always', rules } }).then(onAnswer),
      }),
    n: () => answer({ allow: false, note }),
    w: () => {
      setWantsNote(true)
      setNote(note ?? '')
    },
  }
  type Key = keyof typeof actions

  function onKeyDown(event: KeyboardEvent): void {
    const key = event.key.toLowerCase()
    const modified = event.ctrlKey || event.metaKey || event.altKey
    if (modified || event.target instanceof HTMLInputElement || !Object.hasOwn(actions, key)) return
    event.preventDefault()
    if (!event.repeat) attempt(actions[key as Key])
  }

  function onNoteKeyDown(event: KeyboardEvent): void {
    if (isComposing(event.nativeEvent) || (event.key !== 'Enter' && event.key !== 'Escape')) return
    event.preventDefault()
    if (event.key === 'Enter') return attempt(actions.n)
    setNote(undefined)
    root.current?.focus()
  }

  const button = (key: Key, label: string, tooltip?: string): ReactNode => (
    <Button
      size="small"
      variant={key === 'y' ? 'primary' : key === 'n' ? 'secondary' : 'ghost'}
      aria-keyshortcuts={key}
      data-tooltip={tooltip}
      // The second click of a double click would land on the card that takes this one's place.
      onClick={({ detail }: MouseEvent) => detail < 2 && attempt(actions[key])}
    >
      {label}
      <Kbd shortcut={key.toUpperCase()} />
    </Button>
  )

  return (
    <div
      ref={root}
      role="group"
      aria-label={`Approval: ${heading}`}
      aria-describedby={id}
      className={styles.card}
      data-request={requestId}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <div className={styles.heading}>
        <Icon size={15} />
        <span className="truncate">{heading}</span>
        <span className={styles.end}>{aside}</span>
      </div>
      {order ? (
        <TaskRequest agent={order.agent} model={order.model} prompt={order.prompt} />
      ) : (
        request.name !== CONNECT && <RequestBody request={request} />
      )}
      <div id={id} className={styles.reasons}>
        {reasons.slice(0, MAX_REASONS).map((reason) => (
          <Reason key={reason} text={reason} />
        ))}
        {reasons.length > MAX_REASONS && <span>And {reasons.length - MAX_REASONS} more.</span>}
      </div>
      {note !== undefined && (
        <TextField
          autoFocus={wantsNote}
          hideLabel
          label="Note to the agent"
          placeholder="Tell the agent what to do instead, then press Enter"
          className={styles.note}
          value={note}
          onChange={setNote}
          onKeyDown={onNoteKeyDown}
        />
      )}
      <div className={styles.actions}>
        {button('y', 'Allow', allowHint(request))}
        {canRemember &&
          button('s', 'For this session', `Allow ${proposed.map(ruleSubject).join(', ')} in this session`)}
        {canRemember && button('a', 'Always…', 'Allow, and save a rule')}
        <span className={styles.end}>
          {note === undefined && button('w', 'With a note…', 'Reject, and tell the agent why')}
          {button('n', 'Reject')}
        </span>
      </div>
    </div>
  )
}
