import { Stream } from 'effect'
import { expect, test } from 'vitest'
import { changedFiles } from '../../../common/history.ts'
import { dueOf, seqDueBy, timeOf } from '../../../common/replay.ts'
import type { FileChange, Part } from '../../../common/transcript/index.ts'
import { outline, timeline, totals } from '../../../main/history/digest/index.ts'
import { facets, listSessions } from '../../../main/history/sessions/listing.ts'
import { answer, finish, prompt, turn } from './parts.ts'
import { sampleSession } from './sample.ts'
import { scratchHistory } from './store.ts'

test('the timeline marks prompts, calls, approvals and errors, and knows the changed files at each moment', async () => {
  await using scratch = scratchHistory()
  const { first, add } = await scratch.open()
  const { marks, files, seq } = await first(timeline(await add(sampleSession)))

  expect(marks.map(({ kind, label }) => `${kind}: ${label}`)).toEqual([
    'prompt: The login redirect drops the query, as in /café?q=世界',
    'tool: Edit src/auth.ts',
    'approval: Edit src/auth.ts (allowed)',
    'tool: npm test',
    'prompt: Push it',
    'tool: git push',
    'approval: git push (rejected)',
    'error: The agent exited',
  ])
  expect(changedFiles(files, marks[2].seq)).toEqual([])
  expect(changedFiles(files, marks[3].seq)).toEqual([{ path: 'src/auth.ts', status: 'modified' }])
  expect(changedFiles(files, seq)).toEqual([
    { path: 'src/auth.ts', status: 'modified', added: 1, removed: 1 },
    { path: 'coverage.txt', status: 'added', added: 3, removed: 0 },
  ])
})

test('the changed files are those on disk after a rename and a removal, in one turn or over several', async () => {
  await using scratch = scratchHistory()
  const { first, add } = await scratch.open()
  const write = (path: string): Part[] => [
    {
      type: 'tool-input-available',
      toolCallId: path,
      toolName: 'write',
      detail: { kind: 'edit', diffs: [{ path, oldText: null, newText: 'x' }] },
    },
    { type: 'tool-output-available', toolCallId: path },
  ]
  const changes = (...files: Pick<FileChange, 'path' | 'status' | 'from'>[]): Part => ({
    type: 'changes',
    files: files.map((file) => ({
      ...file,
      added: Number(file.status === 'added'),
      removed: Number(file.status === 'deleted'),
    })),
  })
  const created = [prompt('Make two'), ...write('a'), ...write('b')]
  const inOne = [...created, changes({ path: 'c', status: 'added' }), finish]
  const overSeveral = [
    [...created, changes({ path: 'a', status: 'added' }, { path: 'b', status: 'added' }), finish],
    [prompt('Tidy'), changes({ path: 'c', from: 'a', status: 'renamed' }, { path: 'b', status: 'deleted' }), finish],
    [prompt('Try something and undo it'), ...write('scratch'), finish],
  ].flat()
  for (const parts of [inOne, overSeveral]) {
    const id = await add(parts)
    expect((await first(totals(id))).files).toEqual([{ path: 'c', status: 'added', added: 1, removed: 0 }])
    expect(changedFiles((await first(timeline(id))).files, created.length)).toMatchObject([
      { path: 'a' },
      { path: 'b' },
    ])
  }
})

test('a replay keeps the pace of streaming and skips idle time', async () => {
  await using scratch = scratchHistory()
  const { first, add, append } = await scratch.open()
  const [start, day] = [1_700_000_000_000, 86_400_000]
  const id = await add([prompt('one')], { updatedAt: start })
  await append(id, [...answer('a', 'b', 'c'), finish], start + 400, 400)
  await append(id, turn('two', 'd'), start + day)
  const { clock, seq, steps } = await first(timeline(id))

  expect(dueOf(clock, 5) - dueOf(clock, 3)).toBe(800)
  expect([seqDueBy(clock, dueOf(clock, 4)), seqDueBy(clock, dueOf(clock, 4) - 1)]).toEqual([4, 3])
  expect(timeOf(clock, 8)).toBe(start + day)
  expect(seqDueBy(clock, 5000)).toBe(seq)
  expect(steps).toEqual([1, 6, 7, 8, 11, 12])
})

test('the totals and the outline count what happened, and follow a session that goes on', async () => {
  await using scratch = scratchHistory()
  const { run, add, append } = await scratch.open()
  const id = await add(sampleSession)
  const sums = (await run(Stream.toAsyncIterableEffect(totals(id))))[Symbol.asyncIterator]()
  const prompts = (await run(Stream.toAsyncIterableEffect(outline(id, 0))))[Symbol.asyncIterator]()

  expect((await sums.next()).value).toMatchObject({
    turns: 2,
    workingMs: sampleSession.length - 2,
    toolCalls: 3,
    rejected: 1,
    usage: { inputTokens: 1500, outputTokens: 80 },
    files: [{ path: 'src/auth.ts' }, { path: 'coverage.txt' }],
    commands: [{ command: 'npm test', status: 'completed' }],
  })
  expect((await prompts.next()).value).toMatchObject([{ text: 'Push it' }])

  await append(id, turn('Once\nmore', 'Done'))
  expect((await sums.next()).value).toMatchObject({ turns: 3 })
  expect((await prompts.next()).value).toMatchObject([{ text: 'Once more' }])
  await Promise.all([sums.return?.(), prompts.return?.()])
})

test('lists are newest first and obey their filters, and a pinned session stays among the recent', async () => {
  await using scratch = scratchHistory()
  const { run, add, database, sessions } = await scratch.open()
  await add([], { title: 'pinned', updatedAt: 1000, pinned: true })
  await add([], { title: 'newest', updatedAt: 4000, agent: 'claude' })
  await add([], { title: 'archived', updatedAt: 3000, archived: true })
  await add([], { title: '100% other', updatedAt: 2000, project: '/other' })
  const titles = async (filter: object, title?: string) =>
    (await run(database.read((sql) => listSessions(sql, { filter, title, limit: 10 })))).map((session) => session.title)

  expect(await titles({})).toEqual(['newest', 'archived', '100% other', 'pinned'])
  expect(await titles({ agent: 'claude' })).toEqual(['newest'])
  expect(await titles({ project: '/other' })).toEqual(['100% other'])
  expect(await titles({ from: 2000, to: 4000 })).toEqual(['archived', '100% other'])
  expect(await titles({ archived: true })).toEqual(['archived'])
  expect(await titles({}, '% O')).toEqual(['100% other'])
  await add([], { title: 'Été в Москве', updatedAt: 1, archived: true })
  expect(await titles({}, 'ete в моск')).toEqual(['Été в Москве'])
  expect((await run(sessions.recent(1))).map(({ title }) => title)).toEqual(['newest', 'pinned'])
  expect(await run(database.read(facets))).toEqual({
    agents: ['claude', 'coder'],
    projects: ['/projects/app', '/other'],
  })
})
