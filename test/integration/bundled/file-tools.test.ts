import { execFileSync } from 'node:child_process'
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setUp, showsEverything } from './setup.ts'

const change = (path: string, old_string: string, new_string: string) => ({ path, old_string, new_string })

test('edit keeps line endings, the BOM, the mode and a link', async () => {
  const { start, project } = await setUp({ 'run.sh': '\uFEFFone\r\ntwo\r\nthree\r\n' })
  const file = join(project, 'run.sh')
  chmodSync(file, 0o751)
  symlinkSync(file, join(project, 'link'))

  await (await start()).use('edit', change('link', 'one\ntwo', 'één\n$&\nzwei'))

  expect(readFileSync(file, 'utf8')).toBe('\uFEFFéén\r\n$&\r\nzwei\r\nthree\r\n')
  expect(statSync(file).mode & 0o777).toBe(0o751)
  expect(lstatSync(join(project, 'link')).isSymbolicLink()).toBe(true)
})

test('edit refuses an ambiguous or missing match and wrong arguments, and replaces all when told to', async () => {
  const { start, project } = await setUp({ 'a.txt': 'x x\n' })
  const { use } = await start()

  expect(await use('edit', change('a.txt', 'x', 'y'))).toMatchObject({
    status: 'failed',
    result: expect.stringContaining('2 times'),
  })
  expect((await use('edit', change('a.txt', 'z', 'y'))).result).toContain('not in the file')
  expect((await use('edit', { path: 'a.txt' })).result).toContain('old_string')
  expect(readFileSync(join(project, 'a.txt'), 'utf8')).toBe('x x\n')

  await use('edit', { ...change('a.txt', 'x', 'y'), replace_all: true })
  expect(readFileSync(join(project, 'a.txt'), 'utf8')).toBe('y y\n')
})

test('a file that changed since it was read, or while the user was asked, is left alone until it is read again', async () => {
  const { start, project, write } = await setUp({ 'a.txt': 'old\n', 'b.txt': 'old\n' })
  const client = await start()
  await client.use('read_file', { path: 'a.txt', offset: null })
  write('a.txt', 'old and theirs\n')

  expect((await client.use('edit', change('a.txt', 'old', 'new'))).result).toContain('changed since')
  expect((await client.use('write_file', { path: 'a.txt', content: 'mine' })).result).toContain('changed since')
  await client.use('read_file', { path: 'a.txt' })
  await client.use('edit', change('a.txt', 'old', 'new'))
  await client.use('edit', change('a.txt', 'new', 'newer'))
  expect(readFileSync(join(project, 'a.txt'), 'utf8')).toBe('newer and theirs\n')

  for (const path of ['b.txt', 'created-meanwhile.txt']) {
    client.answer = () => (write(path, 'theirs\n'), 'allow_once')
    expect((await client.use('write_file', { path, content: 'mine' })).status).toBe('failed')
    expect((await client.use('write_file', { path, content: 'mine' })).status).toBe('failed')
    expect(readFileSync(join(project, path), 'utf8')).toBe('theirs\n')
  }
})

test('what a session has read is remembered by the next worker', async () => {
  const { start, write, project } = await setUp({ changed: 'old', same: 'old' })
  const first = await start()
  for (const path of ['changed', 'same']) await first.use('read_file', { path })
  write('changed', 'old and theirs')
  const client = await start()
  await client.reopen('resume', first.sessionId, project)

  expect((await client.use('edit', change('changed', 'old', 'new'))).result).toContain('changed since')
  expect((await client.use('write_file', { path: 'changed', content: 'mine' })).result).toContain('changed since')
  expect((await client.use('edit', change('same', 'old', 'new'))).status).toBe('completed')
})

test('of two sessions that are allowed to change a file at the same moment, the second is refused', async () => {
  const { start } = await setUp({ file: 'old' })
  const clients = [await start(), await start()]
  const bothAsked = Promise.all(clients.map((client) => client.until(() => client.asked.length)))
  for (const client of clients) client.answer = () => bothAsked.then(() => 'allow_once')

  const calls = await Promise.all(clients.map((client) => client.use('edit', change('file', 'old', 'old!'))))

  expect(calls.map(({ status }): string => status).sort()).toEqual(['completed', 'failed'])
})

test('a link that leads nowhere is not replaced by a file', async () => {
  const { start, project } = await setUp()
  symlinkSync('missing', join(project, 'link'))
  expect((await (await start()).use('write_file', { path: 'link', content: '' })).result).toContain('link to missing')
  expect(lstatSync(join(project, 'link')).isSymbolicLink()).toBe(true)
})

test('glob lists what git lists, also in a folder that a nearer .gitignore brings back', async () => {
  const names = [
    'build/a',
    'b[1]/build/a',
    'b[1]/build/a.log',
    'b[1]/build/deep/a',
    'a.log',
    'keep.log',
    'top',
    'b[1]/top',
  ]
  const { start, project } = await setUp({
    ...Object.fromEntries(names.map((name) => [name, ''])),
    '.gitignore': 'build/\r\n*.log\r\n!keep.log\r\n/top\r\n',
    'b[1]/.gitignore': '!build/\n',
  })
  const git = (...args: string[]) => execFileSync('git', args, { cwd: project, encoding: 'utf8' })
  git('init', '--quiet')
  const { use } = await start()
  for (const path of ['.', 'b[1]/build']) {
    const listed = git('--literal-pathspecs', 'ls-files', '--others', '--exclude-per-directory=.gitignore', path)
    expect((await use('glob', { pattern: '**', path })).result).toBe(listed.trim())
  }
})

test('a rejected change of a hidden file tells nobody what is in it', async () => {
  const { start } = await setUp({ '.env': 'TOKEN=hunter2\n' })
  const client = await start({ hiddenPaths: ['**/.env'] })
  client.answer = () => 'reject_once'

  const [right, wrong] = [
    await client.use('edit', change('.env', 'TOKEN=h', 'x')),
    await client.use('edit', change('.env', 'TOKEN=z', 'x')),
  ]
  await client.use('write_file', { path: '.env', content: '' })

  expect(right.result).toBe(wrong.result)
  expect(JSON.stringify(client.asked)).not.toContain('hunter2')
})

test('read_file cuts large and binary files with a note, shows images, and refuses what may never end', async () => {
  const { start, mock, project } = await setUp({
    'long.txt': 'line\n'.repeat(5000),
    'wide.txt': 'x'.repeat(1e6),
    'a.bin': Buffer.of(1, 0, 2),
    'a.png': Buffer.of(137, 0),
  })
  execFileSync('mkfifo', [join(project, 'pipe')])
  const { use } = await start()
  const read = async (path: string, more?: object) => (await use('read_file', { path, ...more })).result

  expect(await read('long.txt')).toMatch(/2000\tline\n\[Cut at line 2000 of 5000. Read on with offset 2001.\]$/)
  expect(await read('long.txt', { offset: 5000 })).toBe('5000\tline\n')
  expect(await read('wide.txt')).toMatch(/^1\tx{2000} \[line cut/)
  expect(await read('a.bin')).toContain('binary file of 3 bytes')
  expect(await read('pipe')).toContain('not a regular file')
  expect(await read('absent')).toContain('does not exist')
  await read('a.png')
  expect(mock.requests.at(-1)!.body.messages.at(-1).content).toMatchObject([
    { image_url: { url: 'data:image/png;base64,iQA=' } },
  ])
})

const tree = {
  '.git/info/exclude': 'excluded.ts\n',
  '.gitignore': 'build/\n*.log\n',
  'excluded.ts': 'needle',
  'build/out.ts': 'needle',
  'secrets/key.ts': 'needle',
  'src/.gitignore': 'made.ts\n!kept.log\n',
  'src/.env': 'needle',
  'src/a.ts': 'one\nneedle two\n',
  'src/deep/b.ts': 'NEEDLE',
  'src/kept.log': 'needle',
  'src/made.ts': 'needle',
  'src/other.log': 'needle',
}

test('glob and grep leave out what git ignores and what the user hides, also by way of a link', async () => {
  const { start, project } = await setUp(tree)
  symlinkSync(join(project, 'secrets'), join(project, 'door'))
  symlinkSync(join(project, 'src/.env'), join(project, 'window.ts'))
  const { use } = await start({ hiddenPaths: ['secrets/**', '**/.env'] })
  const found = async (name: string, input: object) =>
    (await use(name, input)).result.split('\n').filter((line: string) => !line.startsWith('['))

  expect(await found('glob', { pattern: '**/*.ts' })).toEqual(['src/a.ts', 'src/deep/b.ts'])
  expect(await found('glob', { pattern: 'src/*.ts' })).toEqual(['src/a.ts'])
  expect(await found('glob', { pattern: '*.log', path: 'src' })).toEqual(['src/kept.log'])
  expect(await found('grep', { pattern: 'needle' })).toEqual(['src/a.ts:2:needle two', 'src/kept.log:1:needle'])
  expect(await found('grep', { pattern: '^needle$', ignore_case: true, glob: '*.ts' })).toEqual([
    'src/deep/b.ts:1:NEEDLE',
  ])
  expect(await found('grep', { pattern: 'needle', path: 'build' })).toEqual(['build/out.ts:1:needle'])
  for (const path of ['door', 'window.ts', 'src/.env', 'secrets']) {
    expect((await use('grep', { pattern: 'needle', path })).result).toMatch(
      /protected or denied, so it is not searched/,
    )
  }
  // A guess at a secret gets the same answer whether it is right or wrong.
  const guess = async (pattern: string) => (await use('grep', { pattern, glob: '.env' })).result
  expect(await guess('needle')).toBe(await guess('nail'))
  expect(await found('glob', { pattern: 'src/**' })).toEqual([
    'src/.gitignore',
    'src/a.ts',
    'src/deep/b.ts',
    'src/kept.log',
  ])
})

test('a search is asked about with the folder that it really covers', async () => {
  const { start, project, root } = await setUp()
  const { use } = await start()
  expect((await use('grep', { pattern: 'x' })).locations).toEqual([{ path: project }])
  expect((await use('glob', { pattern: '../store/**/*.json' })).locations).toEqual([{ path: join(root, 'store') }])
})

test('plan sends a plan', async () => {
  const client = await (await setUp()).start({}, showsEverything)
  expect(await client.use('plan', { entries: [{ content: 'Look', status: 'in_progress' }] })).toMatchObject({
    kind: 'think',
  })
  expect(client.of('plan')).toMatchObject([{ entries: [{ content: 'Look', status: 'in_progress' }] }])
})
