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
  encrypt(text: string): Buffer
  decrypt(bytes: Buffer): string
}

/** The system's keychain, where the host has a real one. Asking for it may prompt the user, so it is asked late. */
export const Keychain = Context.Reference<() => Cipher | undefined>('weft/Keychain', {
  defaultValue: () => () => undefined,
})

const decodeFile = Schema.decodeUnknownSync(
  Schema.fromJsonString(
    Schema.Struct({ version: Schema.Literal(1), keys: Schema.Record(Schema.String, Schema.String) }),
  ),
)

function learnKeys(redactor: Redactor, { models = {}, agents = {}, mcpServers = {} }: Settings): void {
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
      const inMemory: Record<string, string> = {}
      const redactor = new Redactor()
      redactor.addVariables(process.env)
      yield* settingsFile.onChange(({ settings }) => learnKeys(redactor, settings))

      const attempt = <A>(work: (encrypted: Record<string, string>) => A): Effect.Effect<A, WeftError> =>
        Effect.try({
          try: () => work(existsSync(file) ? { ...decodeFile(readFileSync(file, 'utf8')).keys } : {}),
          catch: (error) =>
            new WeftError({ message: `${file} cannot be used, and is left as it is.`, detail: messageOf(error) }),
        })

      const stored = Effect.suspend(() => {
        const cipher = existsSync(file) ? keychain() : undefined
        if (!cipher) return Effect.succeed({ ...inMemory })
        return attempt((encrypted) => {
          const keys = Object.entries(encrypted).map(
            ([name, bytes]) => [name, cipher.decrypt(Buffer.from(bytes, 'base64'))] as const,
          )
          for (const [, value] of keys) redactor.add(value)
          return Object.fromEntries(keys)
        })
      })

      const set = Effect.fnUntraced(function* (name: string, value: string | undefined) {
        redactor.add(value)
        const cipher = keychain()
        const put = (keys: Record<string, string>, seal: (value: string) => string): void => {
          if (value === undefined) delete keys[name]
          else keys[name] = seal(value)
        }
        if (!cipher) return put(inMemory, String)
        yield* attempt((keys) => {
          put(keys, (plain) => cipher.encrypt(plain).toString('base64'))
          writeFileAtomically(file, JSON.stringify({ version: 1, keys }))
        }).pipe(withFileLock(file))
      })

      return Secrets.of({ stored, set, durable: Effect.sync(() => keychain() !== undefined), redactor })
    }),
  )
}
