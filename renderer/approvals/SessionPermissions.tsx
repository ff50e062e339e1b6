import { Box, EyeOff, type LucideIcon, ShieldOff } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { Standing } from '../../common/approvals.ts'
import { type Preset, presetOf } from '../../common/rules.ts'
import type { Reach, SandboxProblem } from '../../common/sandbox.ts'
import { openView, shownPath, useSession, useSettings } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { presetOptions } from '../permissions/index.ts'
import { attempt, Button, CopyButton, Popover, Select, Spinner } from '../ui/index.ts'
import styles from './reach.module.css'

const MAX_LISTED = 8

const LEVELS: Readonly<Record<Reach['level'], { icon: LucideIcon; label: string; summary: string }>> = {
  confines: {
    icon: Box,
    label: 'Sandboxed',
    summary: 'The system keeps this session, and all that it runs, within these limits.',
  },
  'no-writes': {
    icon: Box,
    label: 'Sandboxed',
    summary: 'The system hides secrets from this session and keeps your files as they are.',
  },
  hides: {
    icon: EyeOff,
    label: 'Secrets hidden',
    summary: 'The system hides secrets from this session and from all that it runs.',
  },
  unconfined: {
    icon: ShieldOff,
    label: 'Unconfined',
    summary: 'Weft judges what the agent asks. What it runs can reach all that you can.',
  },
}

/** Follows the session's preset, the settings and its turns, since a running agent keeps the sandbox that it started in. */
export function useStanding(sessionId: string | undefined): Standing | undefined {
  const session = useSession(sessionId ?? '')
  const settings = useSettings()?.settings
  const { value, reload } = useCall('policy.standing', sessionId === undefined ? undefined : { sessionId })
  const working = session?.activity === 'working' || session?.activity === 'waiting'
  useEffect(reload, [reload, session?.preset, working, settings])
  return value
}

function Listed({ items, none }: { readonly items: readonly string[]; readonly none: string }): ReactNode {
  if (items.length === 0) return none
  return (
    <ul className={styles.items}>
      {items.slice(0, MAX_LISTED).map((item) => (
        <li key={item}>
          <code>{item}</code>
        </li>
      ))}
      {items.length > MAX_LISTED && <li>and {items.length - MAX_LISTED} more</li>}
    </ul>
  )
}

const Lack = ({ problem, fix }: SandboxProblem): ReactNode => (
  <>
    <p>{problem}</p>
    {fix && (
      <div className={styles.fix}>
        <code>{fix}</code>
        <CopyButton label="Copy the command" text={fix} />
      </div>
    )}
  </>
)

function Limits({ sessionId, cwd }: { readonly sessionId: string; readonly cwd: string }): ReactNode {
  const { value: reach, error } = useCall('policy.reach', { sessionId })
  if (!reach) return error ? <p>{error.message}</p> : <Spinner />
  if (reach.level === 'unconfined') return <Lack {...reach} />
  const shown = (paths: readonly string[]): string[] =>
    paths.map((path) => (path === cwd ? 'this folder' : shownPath(path, cwd)))
  return (
    <>
      <dl className={styles.limits}>
        <dt>Hidden</dt>
        <dd>
          <Listed items={shown(reach.hidden)} none="Weft’s own data" />
        </dd>
        <dt>Writes</dt>
        <dd>
          {reach.level === 'hides' ? (
            'Wherever its permissions allow'
          ) : (
            <Listed items={shown(reach.writable)} none="Nowhere" />
          )}
        </dd>
        <dt>Network</dt>
        <dd>
          {reach.level === 'confines' ? <Listed items={reach.hosts} none="" /> : 'Open'}
          {reach.level === 'confines' && 'Any other host asks'}
        </dd>
      </dl>
      {reach.gaps.map((gap) => (
        <p key={gap} className={styles.faint}>
          {gap}
        </p>
      ))}
    </>
  )
}

function ReachBadge({ level, children }: { readonly level: Reach['level']; readonly children: ReactNode }): ReactNode {
  const { icon, label, summary } = LEVELS[level]
  return (
    <Popover
      label="What this session can touch"
      side="top"
      trigger={
        <Button
          size="small"
          variant="ghost"
          icon={icon}
          className={styles.badge}
          data-level={level}
          aria-label={`What this session can touch: ${label}`}
          data-tooltip="What this session can touch"
        >
          <span className="truncate">{label}</span>
        </Button>
      }
    >
      <div className={styles.panel} tabIndex={0}>
        <div>
          <strong>{label}</strong>
          <p className={styles.faint}>{summary}</p>
        </div>
        {children}
        <Button size="small" onClick={() => openView({ type: 'settings', page: 'permissions' })}>
          Edit rules
        </Button>
      </div>
    </Popover>
  )
}

/** The session's preset, and a badge that says what the sandbox lets it touch. */
export function SessionPermissions({ sessionId }: { readonly sessionId: string }): ReactNode {
  const session = useSession(sessionId)
  const chosen = useSettings()?.settings.policy?.preset
  const standing = useStanding(sessionId)
  if (!session) return null
  const unconfined = standing?.level === 'unconfined'
  const options = presetOptions.map((option) =>
    option.value === 'auto' && unconfined
      ? { ...option, disabled: true, description: 'Needs the sandbox, which this session lacks.' }
      : option,
  )
  return (
    <>
      <Select<Preset>
        compact
        label="Permissions"
        value={presetOf(session, chosen, (standing?.preset ?? 'auto') === 'auto')}
        options={options}
        onChange={(preset) => attempt(() => call('sessions.update', { sessionId, preset }))}
      />
      {standing && (
        <ReachBadge level={standing.level}>
          <Limits sessionId={sessionId} cwd={session.cwd} />
        </ReachBadge>
      )}
    </>
  )
}
