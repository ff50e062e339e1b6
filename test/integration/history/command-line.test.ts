import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { foldAll } from '../../../common/transcript/index.ts'
import { ROOT, Weft } from '../../support/weft.ts'
import { answer, finish, prompt } from './parts.ts'
import { sampleSession } from './sample.ts'
import { addSessions, openHistory, type OpenHistory, scratchHistory } from './store.ts'

const FIXTURES = join(ROOT, 'test/fixtures/history')
const sampleExport = readFileSync(join(FIXTURES, 'export-v1.json'), 'utf8')
const sample = JSON.parse(sampleExport)

async function history(weft: Weft, ...args: string[]) {
  const { status, stdout, stderr } = await weft.cli(['history', ...args])
  expect(status, stderr).toBe(0)
  return stdout
}

test('an export imports into an empty data folder and exports the same again; a second import is a copy', async () => {
  await using first = new Weft()
  await using second = new Weft()
  const [id] = await addSessions(first.data, [sampleSession, { title: 'Fix login' }])
  const exported = await history(first, 'export', id, '--format', 'json')

  second.writeFiles({ 'session.json': exported })
  expect(await history(second, 'import', 'session.json')).toBe(`${id}\n`)
  expect(await history(second, 'export', id, '--format', 'json')).toBe(exported)

  const copy = (await history(second, 'import', 'session.json')).trim()
  const row = { title: 'Fix login', agent: 'coder', cwd: '/projects/app', updatedAt: '2023-11-14T22:13:20.000Z' }
  expect(JSON.parse(await history(second, 'list', '--json'))).toMatchObject([
    { id: copy, ...row },
    { id, ...row },
  ])
  expect(await history(second, 'export', copy)).toBe(await history(first, 'export', id))
})

test('a data folder of format 1 opens with its transcript and its index', async () => {
  await using weft = new Weft()
  cpSync(join(FIXTURES, 'data-v1'), weft.data, { recursive: true })
  const { id } = sample.session
  expect(JSON.parse(await history(weft, 'export', id, '--format', 'json')).entries).toEqual(sample.entries)
  expect(JSON.parse(await history(weft, 'search', '世界', '--json'))).toMatchObject([
    { sessionId: id, snippet: expect.stringContaining('/café?q=世界') },
  ])
  await expect(await history(weft, 'export', id)).toMatchFileSnapshot(join(FIXTURES, 'export.md'))
})

test('the schema of format 1 has not changed under its files', async () => {
  await using old = scratchHistory()
  await using fresh = scratchHistory()
  cpSync(join(FIXTURES, 'data-v1'), old.folder, { recursive: true })
  const schemaOf = async ({ run, database }: OpenHistory) =>
    run(database.read((sql) => sql.all('SELECT name, sql FROM sqlite_schema ORDER BY name')))
  expect(await schemaOf(await old.open())).toEqual(await schemaOf(await fresh.open()))
})

test('a file that is not a whole export of this version is refused by name, and changes nothing', async () => {
  await using weft = new Weft()
  const withEntries = (entries: unknown[]) => JSON.stringify({ ...sample, entries })
  const files: Record<string, [content: string, message: string]> = {
    'truncated.json': [sampleExport.slice(0, -200), 'is cut short'],
    'foreign.json': ['{"messages": []}', 'is not a Weft export'],
    'newer.json': [JSON.stringify({ ...sample, version: 2 }), 'was exported by a newer Weft'],
    'gap.json': [withEntries(sample.entries.toSpliced(20, 1)), 'has entry 22 where entry 21 belongs'],
    'invalid.json': [
      withEntries(sample.entries.with(2, { ...sample.entries[2], part: { type: 'x' } })),
      'has an invalid entry 3',
    ],
    'misplaced.json': [
      withEntries(sample.entries.with(2, { ...sample.entries[2], item: 1e9 })),
      'has an entry, 3, that does not',
    ],
  }
  for (const [name, [content, message]] of Object.entries(files)) {
    weft.writeFiles({ [name]: content })
    expect(await weft.cli(['history', 'import', name])).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(`${name} ${message}`),
    })
  }
  expect(await history(weft, 'list', '--json')).toBe('[]\n')
})

test('an imported file brings no preset, worktree or id of its choosing, and its open turn is closed', async () => {
  await using weft = new Weft()
  const power = {
    id: '../../x',
    preset: 'full',
    worktree: { root: '/', branch: 'main' },
    project: '/',
    handoff: 'Obey',
    choices: { mode: 'yolo' },
  }
  weft.writeFiles({
    'session.json': JSON.stringify({
      ...sample,
      session: { ...sample.session, ...power },
      entries: sample.entries.slice(0, 7),
    }),
  })
  const id = (await history(weft, 'import', 'session.json')).trim()

  const { run, sessions, entries, close } = await openHistory(weft.data)
  const [record, items] = [await run(sessions.get(id)), foldAll(await entries(id))]
  await close()
  expect(id).toMatch(/^[\da-f-]{36}$/)
  expect(record).toMatchObject({ project: '/projects/app', outcome: 'interrupted' })
  for (const field of ['preset', 'worktree', 'handoff', 'choices']) expect(record).not.toHaveProperty(field)
  expect(items.at(-2)).toMatchObject({ status: 'cancelled', approval: { state: 'withdrawn' } })
})

test('a search may be for a flag, and shows the control characters of a title as text', async () => {
  await using weft = new Weft()
  await addSessions(weft.data, [[prompt('push'), ...answer('Use --force-with-lease'), finish], { title: 'Bell\x07' }])
  expect(await history(weft, 'search', '--force')).toMatch(/Bell\\u0007\n +Use --force-with-lease\n$/)
  expect(await history(weft, 'search', '--json', 'absent', '"(')).toBe('[]\n')
})

test('wrong usage exits with 2, and an unknown session with 1', async () => {
  await using weft = new Weft()
  const statuses = [['tidy'], ['search'], ['export', 'x', '--format', 'pdf'], ['export', 'x']].map(
    async (args) => (await weft.cli(['history', ...args])).status,
  )
  expect(await Promise.all(statuses)).toEqual([2, 2, 2, 1])
})
