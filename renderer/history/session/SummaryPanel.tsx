import type { ReactNode } from 'react'
import type { CommandSummary, SessionTotals } from '../../../common/history.ts'
import type { SessionState } from '../../../common/sessions.ts'
import { useAgentName } from '../../agents/index.ts'
import { openSession, shortPath } from '../../app/index.ts'
import { useFeed } from '../../connection/index.ts'
import { Badge, Banner, formatCost, formatDateTime, formatDuration, formatTokens } from '../../ui/index.ts'
import { moveAmongStops } from '../arrow-keys.ts'
import { ChangedFiles } from '../ChangedFiles.tsx'
import styles from './panels.module.css'

const NOT_REPORTED = 'Not reported'

function tokensOf({ usage }: SessionTotals): string {
  const { inputTokens, outputTokens, cachedInputTokens, totalTokens } = usage ?? {}
  const counts = Object.entries({ in: inputTokens, out: outputTokens, cached: cachedInputTokens })
  const named = counts.flatMap(([name, count]) => (count ? [`${formatTokens(count)} ${name}`] : []))
  return named.join(' · ') || (totalTokens ? formatTokens(totalTokens) : NOT_REPORTED)
}

function Facts({ session, totals }: { readonly session: SessionState; readonly totals: SessionTotals }): ReactNode {
  const { context } = session.controls
  const facts = {
    Agent: useAgentName(session.agent),
    Folder: shortPath(session.cwd),
    Started: formatDateTime(session.createdAt),
    'Working time': totals.workingMs > 0 ? formatDuration(totals.workingMs) : undefined,
    Turns: totals.turns.toLocaleString('en'),
    'Tool calls': `${totals.toolCalls.toLocaleString('en')}${totals.rejected > 0 ? `, ${totals.rejected} rejected` : ''}`,
    Tokens: tokensOf(totals),
    Context: context && `${formatTokens(context.used)} of ${formatTokens(context.size)}`,
    Cost: context?.cost ? formatCost(context.cost) : NOT_REPORTED,
  }
  return (
    <dl className={styles.facts}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd data-missing={value === NOT_REPORTED || undefined}>{value}</dd>
            </div>
          ),
      )}
    </dl>
  )
}

function Outcome({ status, exitCode }: CommandSummary): ReactNode {
  if (exitCode) return <Badge tone="danger">exit {exitCode}</Badge>
  return status !== 'completed' && <Badge tone={status === 'failed' ? 'danger' : 'neutral'}>{status}</Badge>
}

export default function SummaryPanel({ sessionId }: { readonly sessionId: string }): ReactNode {
  const { value: totals, error } = useFeed('history.totals', { sessionId })
  const { value: session } = useFeed('sessions.watch', { sessionId })
  if (error) return <Banner tone="danger">{error.message}</Banner>
  if (!totals || !session) return null
  const { files, commands, commandCount } = totals

  return (
    <div className={styles.summary} tabIndex={0} onKeyDown={moveAmongStops}>
      <Facts session={session} totals={totals} />
      <h3>
        Files changed <span className={styles.aside}>{files.length}</span>
      </h3>
      {files.length > 0 && <ChangedFiles files={files} />}
      <h3>
        Commands run{' '}
        <span className={styles.aside}>
          {commandCount > commands.length ? `latest ${commands.length} of ${commandCount}` : commandCount}
        </span>
      </h3>
      {commands.map((run) => (
        <button
          key={run.item}
          type="button"
          data-stop
          className={styles.line}
          onClick={() => openSession(sessionId, { item: run.item })}
        >
          <code className="truncate">{run.command}</code>
          <Outcome {...run} />
        </button>
      ))}
    </div>
  )
}
