import { type ReactNode, useMemo } from 'react'
import type { Blame, LineAuthor } from '../../common/blame.ts'
import { oneLine } from '../../common/one-line.ts'
import { opensTurn } from '../../common/transcript/index.ts'
import { useAgentName } from '../agents/index.ts'
import { openSession } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { agentColor, AgentMark, attempt, formatDateTime } from '../ui/index.ts'
import styles from './AuthorMargin.module.css'

/** Reasoning that is further back than this was about something else. */
const ITEMS_BACK = 8

async function openEdit(sessionId: string, item: number): Promise<void> {
  const { items } = await call('journal.page', { sessionId, count: ITEMS_BACK, end: item + 1 })
  const before = items.findLast((earlier) => earlier.type === 'reasoning' || opensTurn(earlier))
  openSession(sessionId, { item, context: before?.index })
}

interface AuthorProps {
  readonly author: LineAuthor
  readonly line: number
  /** The line begins a stretch by this author. Only that one shows the name, and takes the focus. */
  readonly first: boolean
}

function Author({ author: { sessionId, item, agent, prompt, at }, line, first }: AuthorProps): ReactNode {
  const name = useAgentName(agent)
  const shared = {
    className: styles.author,
    style: { borderColor: agentColor(agent) },
    'data-tooltip': `${name}, ${formatDateTime(at)}\n${oneLine(prompt)}`,
    onClick: () => attempt(() => openEdit(sessionId, item)),
  }
  if (!first) return <span {...shared} />
  return (
    <button type="button" aria-label={`Line ${line} by ${name}: ${oneLine(prompt)}`} {...shared}>
      <AgentMark agent={agent} size={14} />
      <span className={styles.words} data-words={`${name} · ${oneLine(prompt)}`} />
    </button>
  )
}

/** Draws who wrote a line, for the margin of a file or a diff. There is no margin if no agent wrote any of the file. */
export function useAuthorMargin(blame: Blame | undefined): ((line?: number) => ReactNode) | undefined {
  return useMemo(() => {
    if (!blame?.authors.length) return undefined
    return (line = 0) => {
      const author = blame.authors[blame.lines[line - 1] ?? -1]
      if (!author) return <span className={styles.nobody} />
      return <Author author={author} line={line} first={blame.lines[line - 2] !== blame.lines[line - 1]} />
    }
  }, [blame])
}
