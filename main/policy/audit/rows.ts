import { homedir } from 'node:os'
import { Effect, Option, Stream } from 'effect'
import type { AuditEntry, AuditFilter } from '../../../common/approvals.ts'
import type { WeftError } from '../../../common/errors.ts'
import type { Rule } from '../../../common/rules.ts'
import type { Database, Sql } from '../../storage/database.ts'
import { type Action, anyCommand, type Reduced } from '../engine/actions.ts'

export const AUDIT_TOPIC = 'audit'
const MAX_SUBJECT = 16_000
const MAX_ACTIONS = 200_000
/** How many rows one call on the main thread may look at. */
const SLICE = 2000

export type Conclusion = Pick<AuditEntry, 'effect' | 'reason' | 'rule' | 'outcome' | 'by' | 'note'>

export interface NewEntry extends Omit<AuditEntry, 'id'> {
  readonly actions: readonly Action[]
}

const concluded = ({ effect, reason, rule, outcome, by, note }: Conclusion): (string | null)[] => [
  effect,
  reason,
  rule ? JSON.stringify(rule) : null,
  outcome,
  by ?? null,
  note ?? null,
]

function storedActions(actions: readonly Action[]): string {
  const text = JSON.stringify(actions, (key, value: unknown) => (key === 'span' ? undefined : value))
  return text.length > MAX_ACTIONS ? JSON.stringify([anyCommand('The request was too large to keep.')]) : text
}

export function insertEntry(sql: Sql, entry: NewEntry): number {
  const { at, sessionId, item, agent, cwd, project, preset, tool, kind, subject } = entry
  const shown = subject.length > MAX_SUBJECT ? `${subject.slice(0, MAX_SUBJECT)}…` : subject
  const request = [at, sessionId, item, agent, cwd, project, preset, tool, kind, storedActions(entry.actions), shown]
  return sql.run(
    `INSERT INTO audit (at, session_id, item, agent, cwd, project, preset, tool, kind, actions, subject,
       effect, reason, rule, outcome, decided_by, note) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...request,
    ...concluded(entry),
  ).lastInsertRowid
}

export function concludeEntry(sql: Sql, id: number, conclusion: Conclusion): void {
  sql.run(
    'UPDATE audit SET effect = ?, reason = ?, rule = ?, outcome = ?, decided_by = ?, note = ? WHERE id = ?',
    ...concluded(conclusion),
    id,
  )
}

export const wasAllowed = (sql: Sql, sessionId: string, tool: string): boolean =>
  sql.get("SELECT 1 FROM audit WHERE session_id = ? AND tool = ? AND outcome = 'allowed'", sessionId, tool) !==
  undefined

type Row = Omit<AuditEntry, 'rule' | 'by' | 'note'> & {
  rule: string | null
  by: AuditEntry['by'] | null
  note: string | null
}

export const selectEntries = (sql: Sql, where: string, ...params: (string | number | null)[]): AuditEntry[] =>
  sql
    .all<Row>(
      `SELECT id, at, session_id AS sessionId, item, agent, cwd, project, preset, tool, kind, subject, effect, reason, rule,
         outcome, decided_by AS "by", note FROM audit WHERE ${where} ORDER BY id DESC`,
      ...params,
    )
    .map(({ rule, by, note, ...row }) => ({
      ...row,
      ...(rule && { rule: JSON.parse(rule) as Rule }),
      ...(by && { by }),
      ...(note && { note }),
    }))

/** Reads the log from its newest row to its oldest, a range of ids at a time, letting other work run in between. */
export function inSlices<A>(
  database: Database['Service'],
  read: (sql: Sql, first: number, last: number) => A,
  size = SLICE,
): Stream.Stream<A, WeftError> {
  return Stream.paginate(Number.MAX_SAFE_INTEGER, (before) =>
    Effect.andThen(
      Effect.yieldNow,
      database.read((sql): readonly [A[], Option.Option<number>] => {
        const last = sql.get<{ id: number | null }>('SELECT max(id) AS id FROM audit WHERE id < ?', before)?.id
        return last ? [[read(sql, last - size + 1, last)], Option.some(last - size + 1)] : [[], Option.none()]
      }),
    ),
  )
}

const folded = (text: string): string => text.normalize().toLowerCase().replaceAll('`', '')

/** Finds text as the log shows it: in any letter case, with or without backquotes, and with `~` for the home folder. */
function textFilter(text = ''): (entry: AuditEntry) => boolean {
  const [wanted, home] = [folded(text), folded(homedir())]
  return ({ subject, tool, reason, note = '' }) => {
    const all = wanted && folded([subject, tool, reason, note].join(' '))
    return all.includes(wanted) || all.replaceAll(home, '~').includes(wanted)
  }
}

/** The entries that match, newest first, in batches. */
export function matchingEntries(
  database: Database['Service'],
  { text, agent, project, sessionId, outcome, by }: AuditFilter,
  size?: number,
): Stream.Stream<AuditEntry[], WeftError> {
  const where = `id BETWEEN ? AND ? AND agent = coalesce(?, agent) AND project = coalesce(?, project)
    AND session_id = coalesce(?, session_id) AND outcome = coalesce(?, outcome) AND decided_by IS coalesce(?, decided_by)`
  const mentions = textFilter(text)
  const params = [agent, project, sessionId, outcome, by].map((value) => value ?? null)
  return inSlices(
    database,
    (sql, first, last) => selectEntries(sql, where, first, last, ...params).filter(mentions),
    size,
  ).pipe(Stream.filter((entries) => entries.length > 0))
}

/** Who made a logged request, where, and what came of it. Many requests share one. */
export type Occasion = Pick<NewEntry, 'agent' | 'cwd' | 'project' | 'preset' | 'tool' | 'kind' | 'effect' | 'outcome'>

/** A logged request, with what it takes to judge it again. */
export interface PastRequest {
  readonly id: number
  readonly occasion: Occasion
  readonly actions: string
}

/** Reading every column of every row would take longer than judging it. So each distinct occasion is read only once. */
export function selectPast(sql: Sql, clauses: string, ...params: number[]): PastRequest[] {
  const occasions = new Map<string, Occasion>()
  const rows = sql.all<{ id: number; text: string; actions: string }>(
    `SELECT id, actions, preset || ' ' || kind || ' ' || effect || ' ' || outcome || char(31) || agent || char(31) || cwd || char(31) || tool AS text
       FROM audit ${clauses}`,
    ...params,
  )
  return rows.map(({ id, text, actions }) => {
    let occasion = occasions.get(text)
    if (!occasion) {
      occasion = sql.get(
        'SELECT agent, cwd, project, preset, tool, kind, effect, outcome FROM audit WHERE id = ?',
        id,
      ) as Occasion
      occasions.set(text, occasion)
    }
    return { id, occasion, actions }
  })
}

export const reducedOf = ({ occasion: { tool, kind }, actions }: PastRequest): Reduced => ({
  tool,
  kind,
  actions: JSON.parse(actions) as Action[],
})
