import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { ROOT, type Weft } from './weft.ts'

/**
 * A fixture of format 1, and the folder in which it was made.
 * @public The script that makes it, among the fixtures, needs this too.
 */
export const WORKED_V1 = { root: '/tmp/worked-v1', archive: join(ROOT, 'test/fixtures/history/worked-v1.tar.gz') }

const digestOf = (path: string) => createHash('sha256').update(path).digest('hex').slice(0, 16)

/** Unpacks the fixture as this Weft's project and data, as if it had been made there. It stays in format 1. */
export function unpackWorkedV1({ scratch, data }: Weft) {
  execFileSync('tar', ['-xzf', WORKED_V1.archive, '--no-same-owner', '-C', scratch])
  const names = readdirSync(scratch, { recursive: true, encoding: 'utf8' })
  // Checkpoints are kept under a hash of their folder's path.
  const changes = [
    [WORKED_V1.root, scratch],
    ...names.map((name) => [digestOf(join(WORKED_V1.root, name)), digestOf(join(scratch, name))]),
  ]
  const moved = (text: string) => changes.reduce((now, [from, to]) => now.replaceAll(from!, to!), text)

  for (const path of names.map((name) => join(scratch, name)).sort((a, b) => b.length - a.length)) {
    const content = statSync(path).isFile() ? readFileSync(path, 'utf8') : ''
    if (!content.includes('\0') && moved(content) !== content) writeFileSync(path, moved(content))
    renameSync(path, join(dirname(path), moved(basename(path))))
  }

  using database = new DatabaseSync(join(data, 'history.db'), { enableForeignKeyConstraints: false })
  database.function('moved', (value) => (typeof value === 'string' ? moved(value) : value))
  const columns = database
    .prepare(
      `SELECT tables.name AS "table", columns.name AS "column" FROM pragma_table_list AS tables,
       pragma_table_info(tables.name) AS columns WHERE tables.type = 'table' AND columns.type = 'TEXT'
       AND tables.name NOT LIKE 'sqlite%'`,
    )
    .all() as Record<string, string>[]
  for (const { table, column } of columns) database.exec(`UPDATE "${table}" SET "${column}" = moved("${column}")`)
}
