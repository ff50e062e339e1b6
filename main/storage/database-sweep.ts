import { closeSync, fsyncSync, openSync, readSync, statSync, writeSync } from 'node:fs'
import type { Connection } from './database-connection.ts'
import { busyError } from './database-errors.ts'

/** Divides LOCK_PAGE, so that the page there is the first of a stretch. */
const STRETCH = 4 * 2 ** 20
/** SQLite keeps nothing in the page at this offset, and locks it, which on Windows forbids reading it. */
const LOCK_PAGE = 2 ** 30
/** A b-tree page's header size, by its first byte. Other pages begin with a page number, whose first byte is below 2... */
const HEADER_SIZES: Readonly<Record<number, number>> = { 2: 12, 5: 12, 10: 8, 13: 8 }
/** ...in a file of fewer pages than this, which is 128 GiB. */
const MOST_PAGES = 2 ** 25
const LAYOUT = `SELECT page_size AS pageSize, page_count AS pages, auto_vacuum AS autoVacuum
  FROM pragma_page_size, pragma_page_count, pragma_auto_vacuum`

/** The space between a b-tree page's cell pointers and its cells, which SQLite's file format calls unallocated. */
function gapOf(page: Buffer): Buffer | undefined {
  const header = HEADER_SIZES[page.readUInt8(0)]
  return header ? page.subarray(header + 2 * page.readUInt16BE(3), page.readUInt16BE(5) || page.length) : undefined
}

/**
 * SQLite zeroes a deleted row, but not the copies that it left in pages' gaps when it moved the row earlier. VACUUM drops
 * those, but locks a large file for many seconds and needs twice its size. This zeroes the gaps in place, a stretch at a
 * time. It changes no byte that SQLite uses, so neither a reader nor a crash can notice it.
 */
export class Sweeper {
  readonly #file: string
  #descriptor: number | undefined

  constructor(file: string) {
    this.#file = file
  }

  /**
   * Sweeps the stretch at `offset`, and calls `record` with the next offset, or with none at the end of the file.
   * `record` must write: its commit makes other processes drop the unswept pages that they have cached.
   */
  sweep(connection: Connection, offset: number, record: (next: number | undefined) => void): void {
    connection.emptyLog()
    connection.within('BEGIN IMMEDIATE', (sql) => {
      // With the write lock and an empty log, the file is the whole database, and no checkpoint can write to it.
      if (statSync(`${this.#file}-wal`).size > 0) throw busyError()
      const { pageSize, pages, autoVacuum } = sql.get(LAYOUT) as Record<'pageSize' | 'pages' | 'autoVacuum', number>
      // Someone may have turned on auto_vacuum, whose own pages could be taken for b-tree pages.
      if (pages >= MOST_PAGES || autoVacuum) throw new Error('it is over 128 GiB, or has auto_vacuum turned on')
      const end = Math.min(offset + STRETCH, pages * pageSize)
      if (offset < end) this.#zeroGaps(offset === LOCK_PAGE ? offset + pageSize : offset, end, pageSize)
      sql.exec('PRAGMA shrink_memory')
      record(end < pages * pageSize ? end : undefined)
    })
  }

  /** Only after the connection: closing any descriptor of a file drops all the locks that the process has on it. */
  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor)
  }

  #zeroGaps(start: number, end: number, pageSize: number): void {
    const descriptor = (this.#descriptor ??= openSync(this.#file, 'r+'))
    const [stretch, zeros] = [Buffer.alloc(end - start), Buffer.alloc(pageSize)]
    readSync(descriptor, stretch, { position: start })
    let changed = false
    for (let at = 0; at < stretch.length; at += pageSize) {
      const gap = gapOf(stretch.subarray(at, at + pageSize))
      if (!gap || gap.compare(zeros, 0, gap.length) === 0) continue
      writeSync(descriptor, zeros, 0, gap.length, start + gap.byteOffset - stretch.byteOffset)
      changed = true
    }
    if (changed) fsyncSync(descriptor)
  }
}
