import { createHash } from 'node:crypto'
import { realpathSync } from 'node:fs'

const digestOf = (bytes: Uint8Array): string => createHash('sha1').update(bytes).digest('base64')

/** The content that a session last saw in each file, so that it never overwrites someone else's newer work. */
export class SeenFiles {
  readonly #digests = new Map<string, string>()
  readonly #absent = new Set<string>()

  /** The user is asked about a new file, and must not be taken to have allowed overwriting one. */
  noteAbsent(path: string): void {
    this.#absent.add(path)
  }

  note(path: string, bytes: Uint8Array): void {
    this.#absent.delete(path)
    this.#digests.set(realpathSync(path), digestOf(bytes))
  }

  /** For a file that was never read: the change that the user allows is a change to this content. */
  noteIfNew(path: string, bytes: Uint8Array): void {
    this.#absent.delete(path)
    if (!this.#digests.has(realpathSync(path))) this.note(path, bytes)
  }

  assertUnchanged(path: string, bytes: Uint8Array): void {
    const seen = this.#digests.get(realpathSync(path))
    if (this.#absent.has(path) || (seen && seen !== digestOf(bytes))) {
      throw new Error(`${path} has changed since it was read, and is left as it is. Read it again first.`)
    }
  }
}
