import { existsSync, readFileSync } from 'node:fs'
import { Context, Effect, Layer, Schema } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { Settings } from '../../common/settings.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { withFileLock } from '../storage/file-lock.ts'
import { writeFileAtomically } from '../storage/write-file.ts'
import { Redactor } from './redactor.ts'
import { SettingsFile } from './settings-file.ts'

export interface Cipher {
  encrypt(text: string): Promise<Buffer>
  decrypt(bytes: Buffer): Promise<string>
}

/** The system's keychain, where the host has a real one. Asking for it may prompt the user, so it is asked late. */
export const Keychain = Context.Reference<Effect.Effect<Cipher | undefined>>('weft/Keychain', {
  defaultValue: () => Effect.undefined,
})

const decodeFile = Schema.decodeUnknownSync(
  Schema.fromJsonString(
    Schema.Struct({ version: Schema.Literal(1), keys: Schema.Record(Schema.String, Schema.String) }),
  ),
)

function learnKeys(redactor: Redactor, { models = {}, agents = {}, mcpServers = {} }: Settings): void {
  redactor.setPublicNames([models, agents, mcpServers].flatMap((entries) => Object.keys(entries)))
  for (const { apiKeyEnv } of Object.values(models)) redactor.add(apiKeyEnv && process.env[apiKeyEnv])
  for (const { env } of Object.values(agents)) redactor.addVariables(env)
  for (const { env, headers } of Object.values(mcpServers)) redactor.addVariables({ ...env, ...headers })
}

export class Secrets extends Context.Service<
  Secrets,
  {
    /** The keys that the user has stored, by name. */
    readonly stored: Effect.Effect<Readonly<Record<string, string>>, WeftError>
    /** Stores a key, or removes it. Without a keychain it stays in memory. */
    set(name: string, value: string | undefined): Effect.Effect<void, WeftError>
    /** Whether stored keys outlive this process. */
    readonly durable: Effect.Effect<boolean>
    /** Knows the stored keys, and those in settings and in this process's environment. Add any other that an agent is given. */
    readonly redactor: Redactor
  }
>()('weft/Secrets') {
  static readonly layer = Layer.effect(
    Secrets,
    Effect.gen(function* () {
      const file = (yield* DataFolder).path('secrets.json')
      const keychain = yield* Keychain
      const settingsFile = yield* SettingsFile
      const inMemory = new Map<string, string>()
      const redactor = new Redactor()
      redactor.addVariables(process.env)
      yield* settingsFile.onChange(({ settings }) => learnKeys(redactor, settings))

      const withSealed = <A>(work: (sealed: Record<string, string>) => Promise<A>): Effect.Effect<A, WeftError> =>
        Effect.tryPromise({
          try: () => work(existsSync(file) ? { ...decodeFile(readFileSync(file, 'utf8')).keys } : {}),
          catch: (error) =>
            new WeftError({ message: `${file} cannot be used, and is left as it is.`, detail: messageOf(error) }),
        })

      const stored = Effect.gen(function* () {
        const cipher = existsSync(file) ? yield* keychain : undefined
        if (!cipher) return Object.fromEntries(inMemory)
        return yield* withSealed(async (sealed) => {
          const keys: Record<string, string> = {}
          for (const [name, bytes] of Object.entries(sealed))
            redactor.add((keys[name] = await cipher.decrypt(Buffer.from(bytes, 'base64'))))
          return keys
        })
      })

      const set = Effect.fnUntraced(function* (name: string, value: string | undefined) {
        redactor.add(value)
        const cipher = yield* keychain
        if (!cipher) {
          if (value) inMemory.set(name, value)
          else inMemory.delete(name)
          return
        }
        yield* withSealed(async (sealed) => {
          const bytes = value ? (await cipher.encrypt(value)).toString('base64') : undefined
          writeFileAtomically(file, JSON.stringify({ version: 1, keys: { ...sealed, [name]: bytes } }))
        }).pipe(withFileLock(file))
      })

      return Secrets.of({ stored, set, durable: Effect.map(keychain, Boolean), redactor })
    }),
  )
}
