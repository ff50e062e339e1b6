import { Ban, CornerUpRight, Download, ScrollText } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import type { AuditEntry, AuditFilter, Outcome } from '../../common/approvals.ts'
import { useAgentName } from '../agents/index.ts'
import { shownPath } from '../app/index.ts'
import { call, subscribe, useFeed } from '../connection/index.ts'
import {
  AgentMark,
  attempt,
  Badge,
  Banner,
  baseName,
  Button,
  Card,
  downloadText,
  EmptyState,
  formatDateTime,
  IconButton,
  Select,
  TextField,
  type Tone,
  toastError,
} from '../ui/index.ts'
import { ANY, chosen, useAgentOptions, useProjectOptions } from './choices.tsx'
import { editRule } from './edit-rules.tsx'
import styles from './permissions.module.css'
import { showInTranscript } from './section.ts'
import { useSettled } from './use-settled.ts'
import { Reason, spelledOut } from './verdict-text.tsx'

const PAGE = 50
const OUTCOMES: Readonly<Record<Outcome, { readonly label: string; readonly tone: Tone }>> = {
  allowed: { label: 'Allowed', tone: 'success' },
  rejected: { label: 'Rejected', tone: 'danger' },
  unasked: { label: 'Ran unasked', tone: 'neutral' },
  flagged: { label: 'Broke a rule', tone: 'danger' },
  unanswered: { label: 'Unanswered', tone: 'warning' },
  withdrawn: { label: 'Withdrawn', tone: 'neutral' },
}

const useFilter = create<AuditFilter>(() => ({}))

function exportLog(filter: AuditFilter): void {
  const lines: string[] = []
  subscribe('policy.exportLog', () => ({ filter }), {
    once: true,
    onValue: (entries) => lines.push(...entries.map((entry) => JSON.stringify(entry))),
    onEnd: () => downloadText('weft-audit-log.json', `[${lines.join(',\n')}]\n`, 'application/json'),
    onError: toastError,
  })
}

function Entry({ entry }: { readonly entry: AuditEntry }): ReactNode {
  const { id, at, sessionId, item, agent, cwd, project, kind, subject, outcome, by, reason, rule, note } = entry
  const { label, tone } = OUTCOMES[outcome]
  const shown =
    kind === 'execute'
      ? subject
      : subject.replace(/(?<=^| in )(\/|[A-Z]:\\).*$/gm, (path) => (path === cwd ? '.' : shownPath(path, cwd)))
  const decider = by && (by === 'user' ? 'by you' : rule ? 'by a rule' : 'by the policy')
  return (
    <div role="listitem" className={styles.entry}>
      <div className={styles.outcome}>
        <Badge tone={tone}>{label}</Badge>
        <span className={styles.faint}>{decider}</span>
      </div>
      <div className={styles.entryText}>
        <code data-tooltip={shown !== subject || subject.length > 200 ? subject.slice(0, 1000) : undefined}>
          {spelledOut(shown.slice(0, 1000))}
        </code>
        <p className={styles.faint}>
          <Reason text={reason} /> {note && <q>{note}</q>}
        </p>
        <p className={`${styles.faint} ${styles.origin}`}>
          <AgentMark agent={agent} size={13} />
          {[useAgentName(agent), kind, baseName(project), formatDateTime(at)].join(' · ')}
        </p>
      </div>
      <IconButton
        size="small"
        icon={CornerUpRight}
        label="Show in the transcript"
        onClick={() => showInTranscript(sessionId, item)}
      />
      <IconButton
        size="small"
        icon={Ban}
        label="Deny this from now on"
        onClick={() => attempt(async () => editRule(await call('policy.denyRule', { entryId: id })))}
      />
    </div>
  )
}

export function AuditLog(): ReactNode {
  const filter = useFilter()
  const [count, setCount] = useState(PAGE)
  const { value, error } = useFeed('policy.log', { filter: useSettled(filter), count })
  // The earlier rows stay while the next ones load, so that the page keeps its place.
  const [entries, setEntries] = useState(value)
  if (value && value !== entries) setEntries(value)
  const outcomes = Object.entries(OUTCOMES).map(([outcome, { label }]) => ({ value: outcome as Outcome, label }))
  const filtered = Object.values(filter).some(Boolean)

  return (
    <div className={styles.log}>
      <div className={styles.fields}>
        <TextField
          hideLabel
          label="Search the log"
          placeholder="Search commands, paths, reasons and notes"
          className={styles.grow}
          value={filter.text ?? ''}
          onChange={(text) => useFilter.setState({ text })}
        />
        <Button icon={Download} disabled={!entries?.length} onClick={() => exportLog(filter)}>
          Export
        </Button>
      </div>
      <div className={styles.filters}>
        <Select<Outcome | typeof ANY>
          compact
          label="Outcome"
          value={filter.outcome ?? ANY}
          options={[{ value: ANY, label: 'Any outcome' }, ...outcomes]}
          onChange={(next) => useFilter.setState({ outcome: chosen<Outcome>(next) })}
        />
        <Select
          compact
          label="Decided by"
          value={filter.by ?? ANY}
          options={[
            { value: ANY, label: 'Decided by anyone' },
            { value: 'user', label: 'Decided by you' },
            { value: 'policy', label: 'Decided by the policy' },
          ]}
          onChange={(next) => useFilter.setState({ by: chosen<'user' | 'policy'>(next) })}
        />
        <Select
          compact
          label="Agent"
          value={filter.agent ?? ANY}
          options={useAgentOptions('Every agent')}
          onChange={(next) => useFilter.setState({ agent: chosen(next) })}
        />
        <Select
          compact
          label="Project"
          value={filter.project ?? ANY}
          options={useProjectOptions('Every project')}
          onChange={(next) => useFilter.setState({ project: chosen(next) })}
        />
      </div>
      {error && <Banner tone="danger">{error.message}</Banner>}
      {entries?.length === 0 && (
        <EmptyState
          icon={ScrollText}
          title={filtered ? 'Nothing matches' : 'Nothing is logged yet'}
          description="Every request is logged before it is answered, and so is every call that ran without asking."
          actions={filtered && <Button onClick={() => useFilter.setState({}, true)}>Clear the filters</Button>}
        />
      )}
      {entries && entries.length > 0 && (
        <Card role="list" aria-label="Audit log">
          {entries.map((entry) => (
            <Entry key={entry.id} entry={entry} />
          ))}
        </Card>
      )}
      {entries?.length === count && (
        <Button variant="ghost" onClick={() => setCount(count + 2 * PAGE)}>
          Show older entries
        </Button>
      )}
    </div>
  )
}
