import { type Entry, foldAll } from '../../../common/transcript/index.ts'
import type { Sql } from '../../storage/database.ts'
import type { Run } from '../journal/run-format.ts'
import { itemText } from './item-text.ts'
import { indexWords } from './words.ts'

/** Of a single part longer than twice this, only the start and the end are indexed. */
const INDEXED_END = 1_000_000

/** The text that the index knows a run by. */
export function runText({ lead, entries }: Run): string {
  const first = entries.findIndex(({ part }) => 'delta' in part)
  const led = (entry: Entry, position: number): Entry =>
    position === first && 'delta' in entry.part
      ? { ...entry, part: { ...entry.part, delta: lead + entry.part.delta } }
      : entry
  const text = foldAll(lead === '' ? entries : entries.map(led))
    .map(itemText)
    .join('\n')
  return text.length > 2 * INDEXED_END ? `${text.slice(0, INDEXED_END)}\n${text.slice(-INDEXED_END)}` : text
}

export function addToIndex(sql: Sql, id: number, run: Run): void {
  const words = indexWords(runText(run))
  if (words !== '') sql.run('INSERT INTO search (rowid, words) VALUES (?, ?)', id, words)
}

export function removeFromIndex(sql: Sql, id: number, run: Run): void {
  const words = indexWords(runText(run))
  if (words !== '') sql.run(`INSERT INTO search (search, rowid, words) VALUES ('delete', ?, ?)`, id, words)
}
