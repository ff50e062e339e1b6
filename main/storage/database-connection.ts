import { existsSync, writeFileSync } from 'node:fs'
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite'
import { WeftError } from '../../common/errors.ts'
import type { Blank } from './blanking.ts'
import { backUp, removeExpiredBackups } from './database-backups.ts'
import { busyError } from './database-errors.ts'

/** Runs statements, each prepared once. Values go in `params`, never in the text. */
export interface Sql {
  get<Row>(statement: string, ...params: SQLInputValue[]): Row | undefined
  all<Row>(statement: string, ...params: SQLInputValue[]): Row[]
  run(statement: string, ...params: SQLInputValue[]): { readonly changes: number; readonly lastInsertRowid: number }
  /** For scripts and pragmas. */
  exec(script: string): void
  /** Blanks keys. Text from a user or an agent passes through it as it is written to a row. */
  readonly blank: Blank
}

/** "Weft" in ASCII, in the header of the file. */
const APPLICATION_ID = 0x57656674

const SETTINGS = `
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 4194304;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
`

export class Connection implements Sql {
  readonly blank: Blank
  readonly #file: string
  readonly #db: DatabaseSync
  readonly #statements = new Map<string, StatementSync>()

  /** Opens the file, and creates or migrates it. Any number of processes may do so at once. */
  constructor(file: string, migrations: readonly string[], blank: Blank) {
    this.blank = blank
    this.#file = file
    // SQLite gives the WAL the mode of this file.
    if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 })
    this.#db = new DatabaseSync(file)
    try {
      // This wait blocks the thread, so it is brief. Longer waits are retries.
      this.exec('PRAGMA busy_timeout = 10')
      const version = this.#version(migrations.length)
      this.exec(SETTINGS)
      if (version < migrations.length) this.within('BEGIN IMMEDIATE', () => this.#migrate(migrations))
      removeExpiredBackups(file)
    } catch (error) {
      this.close()
      throw error
    }
  }

  get<Row>(statement: string, ...params: SQLInputValue[]): Row | undefined {
    return this.#prepare(statement).get(...params) as Row | undefined
  }

  all<Row>(statement: string, ...params: SQLInputValue[]): Row[] {
    return this.#prepare(statement).all(...params) as Row[]
  }

  run(statement: string, ...params: SQLInputValue[]): ReturnType<Sql['run']> {
    return this.#prepare(statement).run(...params) as ReturnType<Sql['run']>
  }

  exec(script: string): void {
    this.#db.exec(script)
  }

  within<A>(begin: 'BEGIN' | 'BEGIN IMMEDIATE', body: (sql: Sql) => A): A {
    this.run(begin)
    try {
      const result = body(this)
      this.run('COMMIT')
      return result
    } catch (error) {
      // SQLite has already rolled back after some errors, such as a full disk.
      if (this.#db.isTransaction) this.run('ROLLBACK')
      throw error
    }
  }

  emptyLog(): void {
    if (this.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')?.busy) throw busyError()
  }

  close(): void {
    this.#db.close()
  }

  #prepare(text: string): StatementSync {
    let statement = this.#statements.get(text)
    if (!statement) this.#statements.set(text, (statement = this.#db.prepare(text)))
    return statement
  }

  #version(newest: number): number {
    const {
      version = 0,
      application = 0,
      tables = 0,
    } = this.get<Record<string, number>>(
      `SELECT user_version AS version, application_id AS application, (SELECT count(*) FROM sqlite_schema) AS tables
         FROM pragma_user_version, pragma_application_id`,
    ) ?? {}
    if (version > newest) {
      throw new WeftError({
        message: `${this.#file} was written by a newer Weft (format ${version}; this one reads up to ${newest}), and has been left as it is. Update Weft.`,
      })
    }
    if (tables > 0 && application !== APPLICATION_ID) {
      throw new WeftError({
        message: `${this.#file} is another program's database, and has been left as it is. Move it away, or set WEFT_HOME to another folder.`,
      })
    }
    return version
  }

  #migrate(migrations: readonly string[]): void {
    // Read again under the lock: another process may have got there first.
    const version = this.#version(migrations.length)
    if (version === migrations.length) return
    if (version > 0) backUp(this.#file, version)
    for (const migration of migrations.slice(version)) this.exec(migration)
    this.exec(`PRAGMA user_version = ${migrations.length}; PRAGMA application_id = ${APPLICATION_ID}`)
  }
}
