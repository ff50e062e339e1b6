import { readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

const BACKUP_LIFETIME_MS = 14 * 24 * 60 * 60 * 1000

export const backupsOf = (file: string): string[] =>
  readdirSync(dirname(file))
    .filter((name) => name.startsWith(`${basename(file)}.backup-v`))
    .map((name) => join(dirname(file), name))

/** Copies the database through a connection of its own, since the caller's is holding the write lock. */
export function backUp(file: string, version: number): void {
  const backup = `${file}.backup-v${version}`
  const partial = `${backup}.partial`
  const reader = new DatabaseSync(file, { readOnly: true })
  try {
    writeFileSync(partial, '', { mode: 0o600 })
    reader.prepare('VACUUM INTO ?').run(partial)
    renameSync(partial, backup)
  } finally {
    reader.close()
    rmSync(partial, { force: true })
  }
}

export function removeBackups(file: string): void {
  for (const backup of backupsOf(file)) rmSync(backup, { force: true })
}

export function removeExpiredBackups(file: string): void {
  for (const backup of backupsOf(file)) {
    const written = statSync(backup, { throwIfNoEntry: false })?.mtimeMs
    if (written !== undefined && Date.now() - written > BACKUP_LIFETIME_MS) rmSync(backup, { force: true })
  }
}
