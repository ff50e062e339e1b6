import { ChevronRight, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionSummary } from '../../common/sessions.ts'
import {
  enabledCommands,
  openSession,
  openView,
  sessionActions,
  SessionStatus,
  sessionTitle,
  shortcutOf,
} from '../app/index.ts'
import { call } from '../connection/index.ts'
import { presetOptions } from '../permissions/index.ts'
import { activeSession, sessionExtras } from '../session/index.ts'
import { setTheme, settingsPages, themes } from '../settings/index.ts'
import { AgentMark, baseName, formatAge, Kbd } from '../ui/index.ts'

export interface Entry {
  readonly key: string
  readonly title: string
  readonly detail?: string
  readonly icon: ReactNode
  readonly end?: ReactNode
  readonly run: () => unknown
}

const chevron = <ChevronRight size={14} />

const presetEntries = (sessionId: string): Entry[] =>
  presetOptions.map(({ value: preset, label, icon }) => ({
    key: `preset ${preset}`,
    title: `Set permissions to ${label}`,
    detail: 'This session',
    icon,
    run: () => call('sessions.update', { sessionId, preset }),
  }))

export function actionEntries(): Entry[] {
  const commands = enabledCommands()
    .filter(({ id }) => id !== 'view.palette')
    .map(({ id, title, run }): Entry => {
      const shortcut = shortcutOf(id)
      return { key: id, title, icon: chevron, end: shortcut && <Kbd shortcut={shortcut} />, run }
    })
  const session = activeSession()
  const ofSession = (session ? [...sessionExtras(session), ...sessionActions(session)] : []).flatMap((entry): Entry[] =>
    // Renaming is among the commands already.
    typeof entry === 'object' && entry.label !== 'Rename…'
      ? [{ key: entry.label, title: entry.label, detail: 'This session', icon: chevron, run: entry.run }]
      : [],
  )
  const usage: Entry = {
    key: 'usage',
    title: 'Usage',
    detail: 'Tokens, cost and working time',
    icon: chevron,
    run: () => openView({ type: 'usage' }),
  }
  return [...commands, usage, ...ofSession, ...(session ? presetEntries(session.id) : [])]
}

export const settingEntries = (): Entry[] => [
  ...settingsPages.flatMap(({ id: page, title: pageTitle, icon: Icon, holds }) =>
    [pageTitle, ...holds].map((title) => ({
      key: `${page} ${title}`,
      title,
      detail: title === pageTitle ? 'Settings' : `Settings › ${pageTitle}`,
      icon: <Icon size={14} />,
      run: () => openView({ type: 'settings', page }),
    })),
  ),
  ...themes.map(({ value, label, icon: Icon }) => ({
    key: `theme ${value}`,
    title: `Use the ${label.toLowerCase()} theme`,
    detail: 'Settings',
    icon: <Icon size={14} />,
    run: () => setTheme(value),
  })),
]

type ListedSession = Pick<SessionSummary, 'id' | 'title' | 'agent' | 'project' | 'updatedAt' | 'unread' | 'outcome'>

export const sessionEntry = (session: ListedSession, agentName: string): Entry => ({
  key: session.id,
  title: sessionTitle(session),
  detail: `${baseName(session.project)} · ${agentName}`,
  icon: <AgentMark agent={session.agent} size={14} />,
  end: (
    <>
      <SessionStatus session={session} />
      {formatAge(session.updatedAt)}
    </>
  ),
  run: () => openSession(session.id),
})

export const searchEntry = (query: string): Entry => ({
  key: 'search',
  title: `Search all transcripts for “${query}”`,
  icon: <Search size={14} />,
  run: () => openView({ type: 'history', query }),
})
