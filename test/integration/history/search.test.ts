import { DatabaseSync } from 'node:sqlite'
import { Effect, Stream } from 'effect'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { find } from '../../../main/history/search/find.ts'
import { parseQuery } from '../../../main/history/search/query.ts'
import { reindex, resetIndex } from '../../../main/history/search/search-index.ts'
import { search as startSearch } from '../../../main/history/search/search.ts'
import { answer, command, finish, prompt, turn } from './parts.ts'
import { type OpenHistory, scratchHistory } from './store.ts'

const marked = ({ snippet }: { snippet: { text: string; marks: readonly (readonly [number, number])[] } }) =>
  snippet.marks.map(([start, end]) => snippet.text.slice(start, end))

describe('in one session', () => {
  const scratch = scratchHistory()
  let history: OpenHistory
  beforeAll(async () => {
    history = await scratch.open()
    await history.add([
      prompt('Why does the Café résumé page crash? 请修复数据库连接。ログイン画面 데이터베이스를 Привет 🚀'),
      ...answer('Call getUser', 'ById(id) => HTTPServer in src/auth/login-form.ts, with snake_case_name and C++.'),
      ...command(
        'call',
        'git push --force-with-lease',
        '\x1b[31mfatal\x1b[0m: ENOENT nai\u0308ve\0after TS2345 in v1.20.3 won’t',
      ),
      { type: 'changes', files: [{ path: 'docs/CHANGELOG.md', status: 'modified', added: 1, removed: 0 }] },
      prompt('Die Straße… eﬃcient ﬁle, Œuvre GRÜSSE ｶﾞｲﾄﾞ 5 ㎏ ＡＢＣ 𝐛𝐨𝐥𝐝 last'),
      finish,
    ])
  })
  afterAll(() => scratch[Symbol.asyncDispose]())

  test.each([
    ['cafe RESUME', 0, ['Café', 'résumé']],
    ['cras', 0, ['cras']],
    ['"page crash', 0, ['page crash']],
    ['数据库', 0, ['数据库']],
    ['连接', 0, ['连接']],
    ['库', 0, ['库']],
    ['グイ', 0, ['グイ']],
    ['베이스', 0, ['베이스']],
    ['привет', 0, ['Привет']],
    ['🚀', 0, ['🚀']],
    ['getuserbyid', 1, ['getUserById']],
    ['UserBy', 1, ['UserBy']],
    ['server', 1, ['Server']],
    ['auth/login-form.ts', 1, ['auth/login-form.ts']],
    ['case_name', 1, ['case_name']],
    ['C++', 1, ['C++']],
    ['=>', 1, ['=>']],
    ['(id)', 1, ['(id)']],
    ['--force', 2, ['--force']],
    ['fatal: enoent', 2, ['fatal:', 'ENOENT']],
    ['naïve', 2, ['nai\u0308ve']],
    ['after', 2, ['after']],
    ['2345', 2, ['2345']],
    ['1.20.3', 2, ['1.20.3']],
    ["won't", 2, ['won’t']],
    ['changelog.md', 3, ['CHANGELOG.md']],
    ['STRASSE', 4, ['Straße']],
    ['stras', 4, ['Straß']],
    ['grüße', 4, ['GRÜSSE']],
    ['"efficient file"', 4, ['eﬃcient ﬁle']],
    ['oeuvre', 4, ['Œuvre']],
    ['ガイド', 4, ['ｶﾞｲﾄﾞ']],
    ['kg abc bold last', 4, ['㎏', 'ＡＢＣ', '𝐛𝐨𝐥𝐝', 'last']],
  ])('%s is found and marked', async (query, item, marks) => {
    const hits = await history.search(query)
    expect(hits.map((hit) => [hit.item, marked(hit)])).toEqual([[item, marks]])
  })

  test.each(['"crash page"', 'cafe OR zebra', 'auth.login', '数库', 'cafe fatal', '   '])(
    '%s is not found',
    async (query) => {
      expect(await history.search(query)).toEqual([])
    },
  )

  test('no query is a syntax error', async () => {
    const unit = fc.oneof(
      fc.constantFrom(...'"*():^-+\' \0{}\\['.split(''), 'NEAR', 'NOT', 'words:', '\ud83d', '\u037a'),
      fc.string({ unit: 'binary', maxLength: 1 }),
    )
    await fc.assert(
      fc.asyncProperty(fc.string({ unit }), async (query) => {
        await expect(history.search(query)).resolves.toBeInstanceOf(Array)
      }),
      { seed: 1, numRuns: 500 },
    )
  })
})

test('the index leaves out no text that matches', async () => {
  await using scratch = scratchHistory()
  const history = await scratch.open()
  let from = 0
  const unit = fc.constantFrom(...'aAbBv1é世界ไİßẞﬁ™½´ｶﾞำⒶ _./-—'.split(''), '😀', '𝐛', '𠮷', 'e\u0301')
  await fc.assert(
    fc.asyncProperty(
      fc.array(unit, { minLength: 1, maxLength: 14 }),
      fc.nat(6),
      fc.nat(8),
      async (units, start, length) => {
        const [text, query] = [units.join(''), units.slice(start, start + length + 1).join('')]
        await history.add([prompt(text), finish], { updatedAt: (from += 1000) })
        const matches = parseQuery(query)?.match([{ text }]) !== undefined
        expect(await history.search(query, { from })).toHaveLength(Number(matches))
      },
    ),
    { seed: 1, numRuns: 400 },
  )
})

test('hits come newest first, whenever their sessions were added, and obey the filter and the limit', async () => {
  await using scratch = scratchHistory()
  const { add, search } = await scratch.open()
  const middle = await add(turn('deploy', 'ok'), { updatedAt: 2_000_000, agent: 'claude' })
  const newest = await add(turn('deploy', 'ok'), { updatedAt: 3_000_000, project: '/other' })
  const oldest = await add(turn('deploy', 'ok'), { updatedAt: 1_000_000, archived: true })
  const ids = async (...rest: [object?, number?]) => (await search('deploy', ...rest)).map(({ session }) => session.id)

  expect(await ids()).toEqual([newest, middle, oldest])
  expect(await ids({}, 2)).toEqual([newest, middle])
  expect(await ids({ agent: 'claude' })).toEqual([middle])
  expect(await ids({ project: '/other' })).toEqual([newest])
  expect(await ids({ archived: true })).toEqual([oldest])
  expect(await ids({ from: 1_500_000, to: 2_500_000 })).toEqual([middle])
})

test('a running turn is found, and so is every word of an answer that fills several slices', async () => {
  await using scratch = scratchHistory()
  const { add, search } = await scratch.open()
  const words = Array.from({ length: 80 }, (_, n) => `w${n}${'x'.repeat(50)}${n}`)
  await add([prompt('go'), ...answer(...words.join(' ').split(''))])
  for (const word of words) expect(await search(word), word).toMatchObject([{ item: 1, type: 'text' }])
})

test("what is on screen is found: a turn's diff, and a phrase across Markdown's marks", async () => {
  await using scratch = scratchHistory()
  const { add, search } = await scratch.open()
  const patch = '--- a/x\n+++ b/x\n@@ -1 +1 @@\n-tapir\n+zebra\n'
  await add([
    prompt('Go'),
    ...answer('## Set the **okapi** [flag](https://example.com/a) on, 这是**重要**的'),
    { type: 'changes', files: [{ path: 'x', status: 'modified', added: 1, removed: 1, patch }] },
    finish,
  ])
  const snippets = async (query: string) => (await search(query)).map(({ snippet }) => snippet.text)
  for (const query of ['"the okapi flag on"', '是重要'])
    expect(await snippets(query)).toEqual(['Set the okapi flag on, 这是重要的'])
  expect(await snippets('zebra')).toEqual(['tapir zebra'])
})

test('a search misses nothing when a turn is sealed, or the index is emptied, between any two of its steps', async () => {
  await using scratch = scratchHistory()
  const { add, append, run, database } = await scratch.open()
  await add(Array.from({ length: 600 }, () => [prompt('needle'), finish]).flat())
  const running = await add([prompt('go'), ...answer('a nee', 'dle')])
  const interruptions = [() => append(running, [finish]), () => run(database.transaction(resetIndex))]
  // Each read of the search is followed by the next of these writes, and has time for only one step.
  const interrupted = {
    ...database,
    read: (body: never) => Effect.tap(database.read(body), () => Effect.promise(async () => interruptions.shift()?.())),
  }
  let now = 0
  using _clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 100))
  const hits = await run(
    Stream.runCollect(startSearch(interrupted as typeof database, { query: 'needle', filter: {}, limit: 1000 })),
  )
  expect(hits.flat()).toHaveLength(601)
})

test('a damaged index is reported, and is rebuilt from the journal', async () => {
  await using scratch = scratchHistory()
  const first = await scratch.open()
  await first.add(turn('where is the needle', 'here'))
  await first.close()
  const raw = new DatabaseSync(scratch.file, { defensive: false })
  raw.exec('DELETE FROM search_data WHERE id > 10')
  raw.close()

  const { run, database, search } = await scratch.open()
  await expect(search('needle')).rejects.toThrow('weft history reindex')
  await run(database.transaction(resetIndex))
  expect(await search('needle'), 'while it is being rebuilt').toHaveLength(1)
  await run(reindex(database))
  expect(await search('needle')).toHaveLength(1)
})

test('find covers the whole session, the middle of words and the start of long output included', async () => {
  await using scratch = scratchHistory()
  const { first, add } = await scratch.open()
  const id = await add([
    ...turn('Unneedled', 'a néedle, a NEEDLE'),
    ...command('call', 'make', 'needle', '.'.repeat(300_000)),
  ])
  const { matches, total } = await first(find(id, 'needle'))
  expect(total).toBe(4)
  expect(matches.map((match) => [match.item, match.occurrence, ...marked(match)])).toEqual([
    [0, 0, 'needle'],
    [1, 0, 'néedle'],
    [1, 1, 'NEEDLE'],
    [3, 0, 'needle'],
  ])
})

test('find marks the characters that a spelled-out query stands for', async () => {
  await using scratch = scratchHistory()
  const { first, add } = await scratch.open()
  const id = await add(turn('ﬁrst… Maße, Masse', 'ok'))
  expect((await first(find(id, 'masse'))).matches.flatMap(marked)).toEqual(['Maße', 'Masse'])
  expect((await first(find(id, 's'))).matches.flatMap(marked)).toEqual(['s', 'ß', 's', 's'])
})

test.each(['needle', 'a needle\n'])('find counts every match once in a long text of %j', async (unit) => {
  await using scratch = scratchHistory()
  const { first, add } = await scratch.open()
  const { matches, total } = await first(find(await add(command('call', 'go', unit.repeat(100_000))), 'needle'))
  expect([total, matches.length, matches.at(-1)?.occurrence]).toEqual([100_000, 2000, 99_999])
})

test('a prefix with many completions finds every hit, whether they are recent or far back', async () => {
  await using scratch = scratchHistory()
  const { add, search } = await scratch.open()
  const text = (n: number) => (n < 40 || n % 97 === 0 || n >= 1495 ? `wide${n}` : 'other')
  await add(Array.from({ length: 1500 }, (_, n) => [prompt(text(n)), finish]).flat())
  const expected = Array.from({ length: 1500 }, (_, n) => text(1499 - n)).filter((word) => word !== 'other')
  expect((await search('wid', {}, 100)).map(({ snippet }) => snippet.text)).toEqual(expected)
  expect(await search('wid', { agent: 'coder' }, 100)).toHaveLength(expected.length)
})

test('a filter finds every hit of sessions that lie far apart, and none of those between them', async () => {
  await using scratch = scratchHistory()
  const { add, search } = await scratch.open()
  const wanted: string[] = []
  for (const day of [1, 2, 3]) {
    const updatedAt = day * 86_400_000
    wanted.unshift(await add(turn('needle', 'ok'), { project: '/rare', updatedAt }))
    await add(Array.from({ length: 150 }, () => turn('needle', 'needle')).flat(), { updatedAt: updatedAt + 1000 })
  }
  const found = async (filter: object) =>
    (await search('needle', { project: '/rare', ...filter })).map(({ session }) => session.id)
  expect(await found({})).toEqual(wanted)
  expect(await found({ from: 2 * 86_400_000, to: 3 * 86_400_000 })).toEqual([wanted[1]])
})
