import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { statOf } from '../disk.ts'

/** File times lag the clock by up to a tick, and some file systems keep whole seconds. */
const LAG_MS = { fine: 25, coarse: 2000 }

export interface Stamp {
  readonly value: string
  /** The path last changed well before the time that was given, so that any later change alters the value. */
  readonly settled: boolean
}

export function stampOf(path: string, time = Date.now()): Stamp {
  const { ino = 0, ctimeMs = 0, mtimeMs = 0 } = statOf(path) ?? {}
  return {
    value: `${ino} ${ctimeMs} ${mtimeMs}`,
    settled: ctimeMs + (ctimeMs % 1000 ? LAG_MS.fine : LAG_MS.coarse) < time,
  }
}

export const isUnchanged = (path: string, { value, settled }: Stamp): boolean =>
  settled && stampOf(path).value === value

interface Folder {
  readonly stamp: Stamp
  /** Folders have a final slash. */
  readonly names: readonly string[]
}

/** Remembers the names in a work tree's folders, to tell where one has come or gone. A folder's path ends in a slash. */
export class FolderMemory {
  readonly #root: string
  /** Nothing is known of a folder that changed while git was reading it. */
  #folders = new Map<string, Folder | undefined>()

  constructor(root: string) {
    this.#root = root
  }

  #read(folder: string): string[] {
    try {
      const entries = readdirSync(join(this.#root, folder), { withFileTypes: true })
      // What is in another repository is for its own git to list.
      if (folder && entries.some(({ name }) => name === '.git')) return ['.git']
      return entries.flatMap((entry) => (entry.name === '.git' ? [] : entry.name + (entry.isDirectory() ? '/' : '')))
    } catch {
      return []
    }
  }

  /** The paths that have come or gone since the last look, and folders in which anything may have. */
  changes(): string[] {
    const changed: string[] = []
    for (const [folder, old] of this.#folders) {
      const path = join(this.#root, folder)
      if (!old) changed.push(folder)
      if (old && isUnchanged(path, old.stamp)) continue
      const now = { stamp: stampOf(path), names: this.#read(folder) }
      this.#folders.set(folder, now)
      if (!old) continue
      const gone = new Set(old.names)
      for (const name of now.names) if (!gone.delete(name)) changed.push(folder + name)
      for (const name of gone) changed.push(folder + name)
    }
    return changed
  }

  /** Takes in the folders that git began to read at `since`, and yields each one's path and names. */
  *learn(since: number, ignored: ReadonlySet<string>): Generator<[string, readonly string[]]> {
    const known = this.#folders
    this.#folders = new Map()
    const queue = ['']
    for (const folder of queue) {
      const old = known.get(folder)
      const names = old?.names ?? this.#read(folder)
      const stamp = stampOf(join(this.#root, folder), since)
      if (old) this.#folders.set(folder, old.stamp.value === stamp.value ? old : undefined)
      else this.#folders.set(folder, stamp.settled ? { stamp, names } : undefined)
      for (const name of names) if (name.endsWith('/') && !ignored.has(folder + name)) queue.push(folder + name)
      yield [folder, names]
    }
  }
}
