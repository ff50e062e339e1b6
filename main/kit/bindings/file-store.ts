import { readFile } from 'node:fs/promises'
import { Effect, Layer, Option, Schema, Semaphore } from 'effect'
import writeFileAtomic from 'write-file-atomic'
import { messageOf } from '../../../common/errors.ts'
import { SessionBindingStoreFailure } from '../errors.ts'
import { type SessionBinding, SessionBindingStore } from './store.ts'

const VERSION = 1

const { Struct, String, fromJsonString, decodeUnknownOption } = Schema
const Binding = Struct({ sessionKey: String, agent: String, sessionId: String, cwd: String })
const decodeVersion = decodeUnknownOption(fromJsonString(Struct({ version: Schema.Finite })))
const decodeFile = decodeUnknownOption(
  fromJsonString(Struct({ version: Schema.Literal(VERSION), bindings: Schema.Array(Binding) })),
)

export interface FileStoreOptions {
  /** Wraps each change, to keep writers in other processes out. */
  readonly lock?: <E>(change: Effect.Effect<void, E>) => Effect.Effect<void, unknown>
}

const ioFailure = (path: string, error: unknown): SessionBindingStoreFailure =>
  error instanceof SessionBindingStoreFailure
    ? error
    : new SessionBindingStoreFailure({ reason: 'io', message: `Could not use ${path}: ${messageOf(error)}` })

function refusal(path: string, text: string): SessionBindingStoreFailure {
  const newer = Option.exists(decodeVersion(text), ({ version }) => version > VERSION)
  return new SessionBindingStoreFailure(
    newer
      ? { reason: 'newer-version', message: `${path} was written by a newer version. Update, or move the file away.` }
      : { reason: 'unreadable', message: `${path} is not a valid bindings file. Repair it, or move it away.` },
  )
}

type Bindings = ReadonlyMap<string, SessionBinding>

/** Reads the file every time, and decodes it only when it has changed. */
class BindingsFile {
  readonly #path: string
  #last: { readonly bytes: Buffer; readonly bindings: Bindings } | undefined

  constructor(path: string) {
    this.#path = path
  }

  async read(): Promise<Bindings> {
    const bytes = await readFile(this.#path).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error
    })
    if (!bytes) return new Map()
    if (!this.#last?.bytes.equals(bytes)) {
      const text = bytes.toString()
      const { bindings } = Option.getOrThrowWith(decodeFile(text), () => refusal(this.#path, text))
      this.#last = { bytes, bindings: new Map(bindings.map((binding) => [binding.sessionKey, binding])) }
    }
    return this.#last.bindings
  }

  async replace(sessionKey: string, binding: SessionBinding | undefined): Promise<void> {
    const bindings = new Map(await this.read())
    if (binding) bindings.set(sessionKey, binding)
    else if (!bindings.delete(sessionKey)) return
    const bytes = Buffer.from(`${JSON.stringify({ version: VERSION, bindings: [...bindings.values()] })}\n`)
    await writeFileAtomic(this.#path, bytes, { mode: 0o600 })
    this.#last = { bytes, bindings }
  }
}

/**
 * Bindings in one JSON file, whose directory must exist. Every operation reads the file again and every change replaces
 * it atomically. A file that does not parse, or that a newer version wrote, is refused and left as it is.
 */
export function FileSessionBindingStoreLive(
  path: string,
  { lock = (change) => change }: FileStoreOptions = {},
): Layer.Layer<SessionBindingStore> {
  return Layer.sync(SessionBindingStore, () => {
    const writing = Semaphore.makeUnsafe(1)
    const attempt = <A>(work: () => Promise<A>): Effect.Effect<A, SessionBindingStoreFailure> =>
      Effect.tryPromise({ try: work, catch: (error) => ioFailure(path, error) })
    const file = new BindingsFile(path)
    const replace = (key: string, binding?: SessionBinding): Effect.Effect<void, SessionBindingStoreFailure> =>
      attempt(() => file.replace(key, binding)).pipe(
        Effect.uninterruptible,
        lock,
        Effect.mapError((error) => ioFailure(path, error)),
        writing.withPermits(1),
      )

    return {
      get: (key) => attempt(async () => (await file.read()).get(key)),
      list: () => attempt(async () => [...(await file.read()).values()]),
      set: (binding) => replace(binding.sessionKey, binding),
      remove: (key) => replace(key),
    }
  })
}
