import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setUp } from './setup.ts'

test('grep shows context, lists files, takes look-around, and cuts a flood', async () => {
  const { use } = await (
    await setUp({ 'a.txt': 'one\r\ntwo\r\nthree\r\n', 'b.txt': 'two two\ntwo\n', 'many.txt': 'hit\n'.repeat(1000) })
  ).start()
  const grep = async (input: object) => (await use('grep', input)).result

  expect(await grep({ pattern: 'two$', path: 'a.txt', context: 1 })).toBe('a.txt\n1-one\n2:two\n3-three')
  expect(await grep({ pattern: 'two', files_only: true })).toBe('a.txt\nb.txt')
  expect(await grep({ pattern: '(?<=two )two', glob: '!a.*' })).toBe('b.txt:1:two two')
  expect(await grep({ pattern: 'two\\ntwo' })).toBe('b.txt:1:two two\nb.txt:2:two')
  expect(await grep({ pattern: '--files' })).toBe('No line matches.')
  expect(await grep({ pattern: 'hit' })).toMatch(/many.txt:200:hit\n\[Cut/)
  expect(await grep({ pattern: 'call(' })).toContain('unclosed group')
})

test('a pattern that would backtrack for hours fails or ends, and the session goes on', async () => {
  const name = `${'a'.repeat(120)}.tsx`
  const { use } = await (await setUp({ [name]: `${'a'.repeat(60)}!` })).start()

  expect(await use('glob', { pattern: '**/+([a-z]|[a-z0-9_-]*).test.ts' })).toMatchObject({
    status: 'failed',
    result: expect.stringContaining('{one,other}'),
  })
  expect((await use('glob', { pattern: `./${'*a'.repeat(20)}*b` })).result).toBe('No file matches.')
  expect((await use('grep', { pattern: '^(a+)+$' })).result).toBe('No line matches.')
  expect((await use('grep', { pattern: '^(?=a)(a+)+$' })).result).toContain('match limit')
  expect((await use('glob', { pattern: '*.{ts,tsx}' })).result).toBe(name)
})

test('a path that is hidden during a turn is skipped from the next call on, under any file name', async () => {
  const client = await (await setUp({ 'secrets/key': 'needle', 'secrets/a\nb': 'needle', open: 'needle' })).start()
  client.answerMeta = { weft: { hiddenPaths: ['secrets/**'] } }
  expect((await client.use('grep', { pattern: 'needle' })).result).toBe('open:1:needle')
})

test('an ignored folder is searched whole when it is named, and a .gitignore above the repository does not count', async () => {
  const { start, project, write } = await setUp({
    '.gitignore': 'deps\ndist\n',
    'deps/lib/dist/a.js': 'x',
    'b.js': 'x',
  })
  write('../.gitignore', '*\n')
  execFileSync('git', ['init', '--quiet'], { cwd: project })
  const { use } = await start()
  expect((await use('glob', { pattern: '*.js' })).result).toBe('b.js')
  expect((await use('glob', { pattern: '*.js', path: 'deps/lib' })).result).toBe('deps/lib/dist/a.js')
})

test.each(['utf16le', 'utf16be'])(
  'a %s file is read, searched and edited, and keeps its encoding',
  async (encoding) => {
    const encode = (text: string) => {
      const bytes = Buffer.from(`\uFEFF${text}`, 'utf16le')
      return encoding === 'utf16be' ? bytes.swap16() : bytes
    }
    const { start, project } = await setUp({ 'a.rc': encode('größe\r\nold 😀\r\n') })
    const { use } = await start()

    expect((await use('read_file', { path: 'a.rc' })).result).toBe('1\tgröße\n2\told 😀\n')
    expect((await use('grep', { pattern: 'größe' })).result).toBe('a.rc:1:größe')
    const { content } = await use('edit', { path: 'a.rc', old_string: 'old', new_string: 'né\nw' })

    expect(readFileSync(join(project, 'a.rc'))).toEqual(encode('größe\r\nné\r\nw 😀\r\n'))
    expect(content[0].newText).toBe('größe\r\nné\r\nw 😀\r\n')
  },
)

test('several edits are made together and shown, or none is and the nearest match is named', async () => {
  const source =
    'function total(items) {\n\tlet sum = 0\n\tfor (const item of items) sum += item.price\n\treturn sum\n}\n'
  const { start, project } = await setUp({ 'a.js': source, '.env': 'TOKEN=hunter2 and more\n' })
  const { use } = await start({ hiddenPaths: ['.env'] })
  const rename = { old_string: 'total', new_string: 'price' }
  const failing = async (old_string: string) =>
    (await use('edit', { path: 'a.js', edits: [rename, { old_string, new_string: '' }] })).result

  expect(await failing('  let sum = 0\n  for (item')).toMatch(/Edit 2 of 2 failed.*line 2:\n2\t\tlet sum = 0\n3\t/)
  expect(await failing('sum += item.cost')).toContain('nearest match is at line 3')
  expect(await failing('sum')).toContain('3 times, at lines 2, 3, 4')
  expect(readFileSync(join(project, 'a.js'), 'utf8')).toBe(source)

  const edits = [rename, { old_string: 'sum', new_string: 'all', replace_all: true }]
  expect((await use('edit', { path: 'a.js', edits })).result).toMatch(
    /in 4 places.\n1\tfunction price.*4\t\treturn all/s,
  )
  for (const old_string of ['TOKEN= and more', 'more'])
    expect((await use('edit', { path: '.env', old_string, new_string: 'x' })).result).not.toContain('hunter2')
})

test('an argument whose meaning is plain is taken, and the client is asked about what will run', async () => {
  const client = await (await setUp({ 'a.txt': 'one\ntwo\n1\n' })).start()

  expect((await client.use('read_file', { file_path: 'a.txt', offset: '2', limit: '1' })).result).toMatch(/^2\ttwo\n\[/)
  const edits = JSON.stringify([{ oldString: 1, newString: 'true', replace_all: 'True' }])
  expect((await client.use('edit', { path: 'a.txt', old_string: null, edits })).result).toContain('3\ttrue')
  expect((await client.use('bash', { cmd: 'echo 5' })).result).toBe('5')
  expect(client.asked.at(-1).toolCall.rawInput).toEqual({ command: 'echo 5' })
  expect((await client.use('read_file', { path: 'a.txt', offset: 'the end' })).result).toContain('expected number')
})

test('read_file lists a folder, and names what may have been meant by a missing file', async () => {
  const { start } = await setUp({ 'tests/test_size.py': '', 'tests/size.key': '', 'tests/unit/a': '' })
  const { use } = await start({ hiddenPaths: ['**/*.key'] })
  expect((await use('read_file', { path: 'tests' })).result).toBe('unit/\ntest_size.py')
  expect((await use('read_file', { path: 'tests/size.py' })).result).toMatch(/Its folder has test_size\.py\.$/)
})
