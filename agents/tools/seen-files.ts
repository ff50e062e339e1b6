import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const digestOf = (content: Uint8Array | string): string => createHash('sha1').update(content).digest('hex')

/**
 * The content that a session last saw in each file, so that it never overwrites someone else's newer work. The model
 * remembers a file for longer than a worker lives, so each digest is stored, under the digest of the file's path.
 */
export class SeenFiles {
  readonly #folder: string
  /** What the disk would not take. Reading and editing must not fail for that. */
  readonly #unsaved = new Map<string, string>()

  constructor(folder: string) {
    this.#folder = folder
  }

  note(path: string, bytes: Uint8Array): void {
    const [entry, digest] = [this.#entryOf(path), digestOf(bytes)]
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
      writeFileSync(entry, digest, { mode: 0o600 })
      this.#unsaved.delete(entry)
    } catch {
      this.#unsaved.set(entry, digest)
    }
  }

  /** For a file that was never read: the change that the user allows is a change to this content. */
  noteIfNew(path: string, bytes: Uint8Array): void {
    if (this.#seen(path) === undefined) this.note(path, bytes)
  }

  /** A file with no entry has appeared since the user was asked about a new one. */
  assertUnchanged(path: string, bytes: Uint8Array): void {
    const seen = this.#seen(path)
    if (seen === digestOf(bytes)) return
    // Trying again without a read must not be enough.
    if (seen === undefined) this.note(path, new Uint8Array())
    throw new Error(`${path} has changed since it was read, and is left as it is. Read it again first.`)
  }

  #entryOf(path: string): string {
    return join(this.#folder, digestOf(realpathSync(path)))
  }

  #seen(path: string): string | undefined {
    const entry = this.#entryOf(path)
    return this.#unsaved.get(entry) ?? (existsSync(entry) ? readFileSync(entry, 'utf8') : undefined)
  }
}
