import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, lstatSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Layer, Stream } from 'effect'
import { expect, test } from 'vitest'
import { Keychain, Secrets, SettingsFile, SettingsLayer } from '../../../main/settings/index.ts'
import { DataFolder } from '../../../main/storage/data-folder.ts'
import { withFileLock } from '../../../main/storage/file-lock.ts'
import { stop, Weft } from '../../support/weft.ts'

const run = <A>(weft: Weft, effect: Effect.Effect<A, unknown, SettingsFile | Secrets>) =>
  Effect.runPromise(Effect.provide(effect, Layer.provide(SettingsLayer, DataFolder.layer(weft.data))))
const edit = (path: (string | number)[], value: unknown) =>
  SettingsFile.use((file) => file.update(() => [{ path, value }]))
const saved = (weft: Weft, name = 'settings.json') => readFileSync(join(weft.data, name), 'utf8')

test('a save keeps comments, line endings and an edit made by hand a moment before', async () => {
  await using weft = new Weft({})
  await run(
    weft,
    Effect.gen(function* () {
      weft.writeSettings('\uFEFF{\r\n  // my editor\r\n  "editor": "zed",\r\n}\r\n')
      yield* edit(['theme'], 'dark')
      expect((yield* (yield* SettingsFile).current).settings).toEqual({ editor: 'zed', theme: 'dark' })
    }),
  )
  expect(saved(weft)).toContain('  // my editor\r\n  "editor": "zed",\r\n  "theme": "dark"')
})

test('a broken file is never overwritten, and neither is a good one with a bad value', async () => {
  await using weft = new Weft()
  weft.writeSettings('{\n  "theme": dark\n}')
  await expect(run(weft, edit(['editor'], 'zed'))).rejects.toThrow(/settings\.json, line 2/)
  expect(saved(weft)).toBe('{\n  "theme": dark\n}')

  weft.writeSettings('{}')
  await expect(run(weft, edit(['theme'], 'blue'))).rejects.toThrow('theme is wrong')
  expect(saved(weft)).toBe('{}')
})

test('a change by hand is noticed', async () => {
  await using weft = new Weft({ theme: 'light' })
  const themes = SettingsFile.use(({ changes }) =>
    changes.pipe(
      Stream.map(({ settings }) => settings.theme),
      Stream.tap((theme) => Effect.sync(() => theme === 'light' && weft.writeSettings({ theme: 'dark' }))),
      Stream.takeUntil((theme) => theme === 'dark'),
      Stream.runCollect,
    ),
  )
  expect((await run(weft, themes)).at(-1)).toBe('dark')
})

test('a settings file that links into a dotfiles folder stays a link', async () => {
  await using weft = new Weft()
  const real = join(weft.home, 'weft.json')
  writeFileSync(real, '{}')
  symlinkSync(real, join(weft.data, 'settings.json'))
  await run(weft, edit(['theme'], 'dark'))
  expect(lstatSync(join(weft.data, 'settings.json')).isSymbolicLink()).toBe(true)
  expect(readFileSync(real, 'utf8')).toContain('dark')
})

test('a lock waits for a live holder, and dies with a killed one', async () => {
  await using weft = new Weft()
  const file = join(weft.data, 'settings.json')
  const script = `import { Effect } from 'effect'
    import { withFileLock } from './main/storage/file-lock.ts'
    setInterval(() => {}, 1000)
    await Effect.runPromise(withFileLock(process.argv[1])(Effect.andThen(Effect.sync(() => console.log('held')), Effect.never)))`
  const holder = spawn(process.execPath, ['--input-type=module', '-e', script, file])
  await once(holder.stdout, 'data')
  let killed = false
  const entered = Effect.runPromise(withFileLock(file)(Effect.sync(() => killed)))
  killed = true
  await stop(holder, 'SIGKILL')
  expect(await entered).toBe(true)
})

test('a key is stored only through a keychain, and is blanked either way', async () => {
  await using weft = new Weft()
  const key = 'sk-test-0123456789'
  const store = Secrets.use((secrets) => Effect.map(secrets.set('mine', key), () => secrets.redactor.text(`a ${key}`)))
  expect(await run(weft, store)).toBe('a [hidden]')
  expect(existsSync(join(weft.data, 'secrets.json'))).toBe(false)

  const flip = (bytes: Buffer) => Buffer.from(bytes.map((byte) => 255 - byte))
  const keychain = Effect.succeed({
    encrypt: async (text: string) => flip(Buffer.from(text)),
    decrypt: async (bytes: Buffer) => flip(bytes).toString(),
  })
  const withKeychain = <A>(effect: Effect.Effect<A, unknown, Secrets>) =>
    Effect.runPromise(
      effect.pipe(
        Effect.provide(Layer.provide(SettingsLayer, DataFolder.layer(weft.data))),
        Effect.provideService(Keychain, keychain),
      ),
    )
  await withKeychain(store)
  expect(saved(weft, 'secrets.json')).not.toContain(key)
  expect(await withKeychain(Secrets.use(({ stored }) => stored))).toEqual({ mine: key })
})
