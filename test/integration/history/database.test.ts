import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { cpSync, existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { Effect, Layer } from 'effect'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { erase } from '../../../main/history/sessions/erase.ts'
import { runNode } from '../../../main/processes/index.ts'
import { scrub } from '../../../main/history/sessions/scrub.ts'
import { writeView } from '../../../main/history/sessions/view-state.ts'
import { DataFolder } from '../../../main/storage/data-folder.ts'
import { Database } from '../../../main/storage/database.ts'
import { migrations } from '../../../main/storage/migrations/index.ts'
import type { Part } from '../../../common/transcript/index.ts'
import { answer, finish, prompt, turn } from './parts.ts'
import { scratchHistory } from './store.ts'

/** Read by another process, since closing the file in this one would drop SQLite's locks. */
const bytesIn = (folder: string) =>
  execFileSync('cat', readdirSync(folder), { cwd: folder, encoding: 'latin1', maxBuffer: Infinity }).toLowerCase()

const migrate = (folder: string, next: string) =>
  Effect.runPromise(
    Effect.provide(Effect.void, Layer.provide(Database.migratedBy([...migrations, next]), DataFolder.layer(folder))),
  )

async function folderWithSession() {
  const scratch = scratchHistory()
  const history = await scratch.open()
  const id = await history.add(turn('keep me', 'kept'))
  await history.close()
  return { ...scratch, id }
}

const image = (size: number): Part[] => [
  { type: 'prompt', blocks: [{ type: 'image', mimeType: 'image/png', data: 'A'.repeat(size) }] },
  finish,
]
/** Enough for the file to be rewritten by another process. */
const LARGE = 9e6

test.each([
  ['small', 0],
  ['large', LARGE],
])('deleting from a %s file leaves none of the text in any file, and all of the others', async (_, bulk) => {
  await using scratch = scratchHistory()
  const { run, add, append, database, sessions, search } = await scratch.open()
  const markers = Array.from({ length: 12 }, (_, n) => `secret${n}of${1000 + n}x`)
  const ids: string[] = []
  for (const marker of markers) ids.push(await add([], { title: marker }))
  // Out of order in time and of changing sizes, so that SQLite moves rows between pages; short, so that they stay plain.
  // With this seed, text of deleted sessions stays in the file unless it is rewritten.
  const steps = fc.sample(fc.noBias(fc.tuple(fc.nat(11), fc.nat(12), fc.nat(1e6))), { seed: 3, numRuns: 300 })
  for (const [n, repeats, time] of steps) {
    const text = `${markers[n]} `.repeat(1 + repeats)
    await append(ids[n], turn(markers[n], text), 1e12 + time * 1000)
    await run(writeView(`draft ${time % 8}`, ids[n], text))
    await run(sessions.update(ids[n], { title: text.repeat(4) }))
  }
  await run(sessions.mergeControls(ids[0], { commands: [{ name: markers[0], description: '' }] }))
  writeFileSync(`${scratch.file}.backup-v1`, markers[0])
  await add(image(bulk))

  // The first rewrite drops every stray copy, so it has to answer for several sessions if it is to meet any.
  for (const id of ids.slice(0, 7)) await run(erase(database, id))
  await run(sessions.delete(ids[7]))
  const bytes = bytesIn(scratch.folder)
  // The index stores only what a word does not share with the one before it.
  expect(markers.filter((marker) => bytes.includes(marker.slice(8)))).toEqual(markers.slice(8))
  expect(await search('secret', {}, 1000)).toHaveLength(2 * steps.filter(([n]) => n >= 8).length)
  expect(await run(database.read((sql) => sql.all('PRAGMA integrity_check')))).toEqual([{ integrity_check: 'ok' }])
})

test('a rewrite gives way to a write that has waited, and a later one finishes', async () => {
  await using scratch = await folderWithSession()
  const { run, add, database, sessions } = await scratch.open()
  const large = await add(image(LARGE))
  await run(erase(database, scratch.id))
  using other = new DatabaseSync(scratch.file)
  // With the lock taken, the rewrite cannot end before the write has asked.
  other.exec('BEGIN IMMEDIATE')
  const renamed = run(sessions.update(large, { title: 'After the wait' }))
  {
    using _later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3000)
    await expect(run(database.rewrite(runNode))).rejects.toThrow('gave way to other work')
  }
  other.exec('COMMIT')
  expect((await renamed).title).toBe('After the wait')
  await run(scrub(database))
  expect(await run(database.read((sql) => sql.all('SELECT * FROM erasures')))).toEqual([])
})

test('deleting most of the history rebuilds the index without its words', async () => {
  await using scratch = scratchHistory()
  const { run, add, sessions, search } = await scratch.open()
  await add(turn('other', 'Quokka'))
  const id = await add(turn('Zyzzyva', 'filler '.repeat(200_000)))
  await run(sessions.delete(id))
  expect(bytesIn(scratch.folder)).not.toMatch(/yzzyva|iller/)
  expect(await search('quokka')).toHaveLength(1)
})

test('a deleted word does not stay behind as the key of a page of the index', async () => {
  await using scratch = scratchHistory()
  const { run, add, sessions, search } = await scratch.open()
  const numbered = (word: string, count: number) => Array.from({ length: count }, (_, n) => word + n * 7919).join(' ')
  const id = await add(turn(numbered('confidential', 1000), 'ok'))
  await add(turn('cow', numbered('other', 1000)))
  // This leaves all the words in one segment, which FTS5 sees no reason to merge again.
  await run(sessions.delete(await add(turn('one', 'two'))))
  await run(sessions.delete(id))
  expect(bytesIn(scratch.folder)).not.toContain('fidential')
  expect(await search('cow')).toHaveLength(1)
})

test("a session that format 1 stored leaves no text behind, not even in the migration's backup", async () => {
  await using scratch = scratchHistory()
  cpSync(join(import.meta.dirname, '../../fixtures/history/data-v1'), scratch.folder, { recursive: true })
  const { run, sessions } = await scratch.open()
  const [session] = await run(sessions.recent(1))
  const title = session.title.toLowerCase()
  expect(readFileSync(`${scratch.file}.backup-v1`, 'latin1').toLowerCase()).toContain(title)
  await run(sessions.delete(session.id))
  expect(bytesIn(scratch.folder)).not.toContain(title)
})

test('the rows, the log and the backups go before the file is rewritten', async () => {
  await using scratch = scratchHistory()
  const { run, add, database } = await scratch.open()
  const id = await add(turn('Zyzzyva', 'ok'))
  writeFileSync(`${scratch.file}.backup-v1`, 'Zyzzyva')
  await run(erase(database, id))
  expect(bytesIn(scratch.folder)).not.toContain('yzzyva')
})

test("deleting a scratch session of Weft's own starts no rewrite, and keeps the backup", async () => {
  await using scratch = await folderWithSession()
  const { run, database, sessions, search } = await scratch.open()
  writeFileSync(`${scratch.file}.backup-v1`, '')
  await run(sessions.delete(scratch.id, { scratch: true }))
  expect(await search('keep')).toEqual([])
  expect(await run(database.read((sql) => sql.all('SELECT * FROM erasures')))).toEqual([])
  expect(existsSync(`${scratch.file}.backup-v1`)).toBe(true)
})

test('the next start finishes the scrubbing that a process left', async () => {
  await using scratch = await folderWithSession()
  const before = await scratch.open()
  await before.run(erase(before.database, scratch.id))
  writeFileSync(`${scratch.file}.backup-v1`, 'keep me')
  await before.close()

  await scratch.open()
  await expect.poll(() => bytesIn(scratch.folder).includes('keep me')).toBe(false)
})

test('a full disk is named, nothing recorded is lost, and the session goes on once there is room', async () => {
  await using scratch = await folderWithSession()
  const { run, append, entries, database } = await scratch.open()
  const before = await entries(scratch.id)
  const limitPages = (pages: number) => run(database.read((sql) => sql.exec(`PRAGMA max_page_count = ${pages}`)))
  const long = [prompt('more'), ...answer(randomBytes(50_000).toString('hex')), finish]

  await limitPages(1)
  await expect(append(scratch.id, long)).rejects.toThrow(/disk that holds .*history\.db is full/)
  expect(await entries(scratch.id)).toEqual(before)
  await limitPages(1e6)
  await append(scratch.id, long)
  expect(await entries(scratch.id)).toHaveLength(before.length + long.length)
})

test('a lock is waited out without blocking, and one that stays is named', async () => {
  await using scratch = await folderWithSession()
  const { run, sessions } = await scratch.open()
  using other = new DatabaseSync(scratch.file)

  other.exec('BEGIN IMMEDIATE')
  const renamed = run(sessions.update(scratch.id, { title: 'After the lock' }))
  expect((await run(sessions.get(scratch.id))).title).toBe('A session')
  other.exec('COMMIT')
  expect((await renamed).title).toBe('After the lock')

  other.exec('BEGIN IMMEDIATE')
  const refused = run(sessions.update(scratch.id, { title: 'Never' }))
  using _later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000)
  await expect(refused).rejects.toThrow(/history\.db is locked by another program/)
})

test('a session with a garbled part is reported as corrupt, and can still be deleted', async () => {
  await using scratch = await folderWithSession()
  const { run, add, database, entries, sessions, search } = await scratch.open()
  await run(database.transaction((sql) => sql.run(`UPDATE runs SET parts = x'ffff' WHERE item = 0`)))
  await add(turn('other', 'Quokka'))
  await expect(entries(scratch.id)).rejects.toThrow('history.db is corrupt')
  await run(sessions.delete(scratch.id))
  expect(bytesIn(scratch.folder)).not.toContain('keep')
  expect(await search('quokka')).toHaveLength(1)
})

const execute = (file: string, script: string) => {
  using database = new DatabaseSync(file)
  database.exec(script)
}

test.each([
  ['is not a database', (file: string) => writeFileSync(file, 'Dear diary. '.repeat(1000)), 'is corrupt'],
  ['is cut short', (file: string) => writeFileSync(file, readFileSync(file).subarray(0, 6000)), 'is corrupt'],
  [
    'is from a newer version',
    (file: string) => execute(file, 'PRAGMA user_version = 99'),
    'was written by a newer Weft',
  ],
  ['belongs to another program', (file: string) => execute(file, 'PRAGMA application_id = 7'), "is another program's"],
])('a file that %s is reported by name and left as it is', async (_, damage, message) => {
  await using scratch = await folderWithSession()
  damage(scratch.file)
  const before = readFileSync(scratch.file)
  await expect(scratch.open()).rejects.toThrow(`history.db ${message}`)
  expect(readFileSync(scratch.file).equals(before)).toBe(true)
})

test('a private backup is taken before a migration, and expires', async () => {
  await using scratch = await folderWithSession()
  const backup = `${scratch.file}.backup-v${migrations.length}`
  await migrate(scratch.folder, 'DELETE FROM sessions')
  for (const file of [scratch.file, backup]) expect(statSync(file).mode & 0o777).toBe(0o600)
  {
    using copy = new DatabaseSync(backup, { readOnly: true })
    expect(copy.prepare('SELECT id FROM sessions').all()).toEqual([{ id: scratch.id }])
  }

  await migrate(scratch.folder, '')
  expect(existsSync(backup)).toBe(true)
  utimesSync(backup, 0, 0)
  await migrate(scratch.folder, '')
  expect(existsSync(backup)).toBe(false)
})

test('a migration that fails changes nothing', async () => {
  await using scratch = await folderWithSession()
  await expect(migrate(scratch.folder, 'DELETE FROM sessions; NONSENSE')).rejects.toThrow(
    join(scratch.folder, 'history.db'),
  )
  expect(await (await scratch.open()).search('keep me')).toHaveLength(1)
})
