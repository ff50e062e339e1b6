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

async function readBindings(path: string): Promise<readonly SessionBinding[]> {
  const text = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error
  })
  return text === undefined ? [] : Option.getOrThrowWith(decodeFile(text), () => refusal(path, text)).bindings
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
    const read = attempt(() => readBindings(path))

    const replace = (key: string, added: SessionBinding[]): Effect.Effect<void, SessionBindingStoreFailure> =>
      attempt(async () => {
        const others = (await readBindings(path)).filter(({ sessionKey }) => sessionKey !== key)
        const text = JSON.stringify({ version: VERSION, bindings: [...others, ...added] })
        await writeFileAtomic(path, `${text}\n`, { mode: 0o600 })
      }).pipe(
        Effect.uninterruptible,
        lock,
        Effect.mapError((error) => ioFailure(path, error)),
        writing.withPermits(1),
      )

    return {
      get: (key) => Effect.map(read, (bindings) => bindings.find(({ sessionKey }) => sessionKey === key)),
      list: () => read,
      set: (binding) => replace(binding.sessionKey, [binding]),
      remove: (key) => replace(key, []),
    }
  })
}
