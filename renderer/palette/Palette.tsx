import { type ReactNode, useState } from 'react'
import { useAgentNames } from '../agents/index.ts'
import { useSessions } from '../app/index.ts'
import { useFeed } from '../connection/index.ts'
import { attempt, type Option, SearchDialog } from '../ui/index.ts'
import { actionEntries, type Entry, searchEntry, sessionEntry, settingEntries } from './entries.tsx'
import styles from './Palette.module.css'
import { rank } from './rank.ts'

const recentCount = 5
const resultCount = 60

/** Reaches every action, session and setting. */
export function Palette({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState('')
  const query = typed.trim()
  const [actions] = useState(actionEntries)
  const recent = useSessions().filter((session) => session.title && !session.archived)
  const stored =
    useFeed('history.list', query ? { filter: {}, title: query, limit: resultCount } : undefined).value ?? []
  const older = stored.filter(({ id }) => !recent.some((session) => session.id === id))
  const nameOf = useAgentNames()
  const sessions = [...recent, ...older].map((session) => sessionEntry(session, nameOf(session.agent)))

  const toOptions = (entries: readonly Entry[], group?: string): Option[] =>
    entries.map(({ key, title, detail, icon, end, run }) => ({
      key,
      group,
      content: (
        <>
          {icon}
          <span className="truncate">{title}</span>
          <span className={styles.detail}>{detail}</span>
          <span className={styles.end}>{end}</span>
        </>
      ),
      pick() {
        onClose()
        attempt(run)
      },
    }))

  const options = query
    ? toOptions([
        ...rank([...actions, ...settingEntries(), ...sessions], query).slice(0, resultCount),
        searchEntry(query),
      ])
    : [
        ...toOptions(sessions.slice(0, recentCount), 'Recent sessions'),
        ...toOptions(actions, 'Actions'),
        ...toOptions(settingEntries(), 'Settings'),
      ]

  return (
    <SearchDialog
      label="Command palette"
      placeholder="Search actions, sessions and settings"
      typed={typed}
      onType={setTyped}
      options={options}
      onClose={onClose}
    />
  )
}
