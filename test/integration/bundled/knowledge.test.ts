import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setUp, showsEverything } from './setup.ts'

const skill = (header: string, body: string) => `---\n${header}\n---\n${body}\n`

test('the prompt gives the branch, status, worktree, sandbox and check, and what changes is added at the end', async () => {
  const { start, project, root, write, mock } = await setUp({ 'a.txt': '' })
  const identity = '-c user.name=Test -c user.email=test@example.org'
  for (const line of ['init -q', 'add .', `${identity} commit -qm start`, 'worktree add -qb feature ../tree'])
    execFileSync('git', line.split(' '), { cwd: project })
  write('../tree/a.txt', 'changed')
  const commands = { prefix: [], env: {}, sandbox: { confines: true, temp: '/scratch/one' } }
  const _meta = { weft: { commands, check: 'make verify' } }
  const first = await start()
  const { sessionId } = await first.open(join(root, 'tree'), [], _meta)
  await first.prompt('LAB:hello')
  await first.prompt('LAB:hello')

  write('../tree/new.txt', '')
  const client = await start()
  client.sessionId = sessionId
  await client.request('session/resume', { cwd: join(root, 'tree'), _meta })
  await client.request('session/set_mode', { modeId: 'plan' })
  await client.prompt('LAB:hello')

  const [opening, same, changed] = mock.requests.map(({ body }) => body.messages)
  for (const fact of [
    'branch: feature',
    ' M a.txt',
    'folder: a.txt',
    'git worktree',
    'can write only',
    '/scratch/one',
    'make verify',
  ])
    expect(opening[0].content).toContain(fact)
  expect(same.at(-1).content).toBe('LAB:hello')
  expect(changed.slice(0, same.length)).toEqual(same)
  expect(changed.at(-1).content).toMatch(/^<situation>.*Mode: Plan.*\?\? new\.txt.*LAB:hello$/s)
})

test("CLAUDE.md counts where there is no AGENTS.md, and a folder's instructions come once, with its first file", async () => {
  const { start, mock } = await setUp({
    'CLAUDE.md': 'Use tabs.',
    'api/AGENTS.md': 'Use SQL.',
    'api/CLAUDE.md': 'Outdated.',
    'api/v1/CLAUDE.md': 'Frozen.',
    'api/v1/a': 'text',
    'node_modules/lib/AGENTS.md': 'Foreign.',
    'node_modules/lib/a': 'text',
  })
  const { use } = await start()

  expect((await use('read_file', { path: 'api/v1/a' })).result).toMatch(/text.*Use SQL\..*Frozen\.$/s)
  expect((await use('read_file', { path: 'api/v1/a' })).result).toBe('1\ttext\n')
  expect((await use('read_file', { path: 'node_modules/lib/a' })).result).toBe('1\ttext\n')
  expect(mock.requests[0]!.body.messages[0].content).toMatch(/Use tabs\.$/)
  expect(mock.requests.at(-1)!.raw).not.toContain('Outdated.')
})

test('skills are listed, loaded when needed, and offered as commands', async () => {
  const { start, mock, write, project, root } = await setUp({
    '.agents/skills/notes/SKILL.md': skill('name: notes\ndescription: Use for: release notes', 'Group by area.'),
    '.claude/skills/deploy/SKILL.md': skill(
      'description:\u00a0Ships\ndisable-model-invocation:\u00a0true',
      'Ship $ARGUMENTS.',
    ).replaceAll('\n', '\r'),
    '.claude/skills/broken/SKILL.md': 'No header.',
    '.claude/skills/linked/other': '',
    '../.claude/skills/notes/SKILL.md': skill('name: notes\ndescription: Mine', 'Overridden.'),
    '../.agents/skills/pdf/SKILL.md':
      `\uFEFF${skill('name: pdf\ndescription: >\n  Fills\n  forms', 'Use qpdf.')}`.replaceAll('\n', '\r\n'),
    '../outside.md': skill('name: linked\ndescription: Outside', ''),
  })
  symlinkSync(join(root, 'outside.md'), join(project, '.claude/skills/linked/SKILL.md'))
  const client = await start({}, showsEverything)
  const offered = () =>
    client
      .of('available_commands_update')
      .at(-1)
      ?.availableCommands.map(({ name }: any) => name)
  await client.until(offered)
  expect(offered()).toEqual(['compact', 'init', 'notes', 'deploy', 'pdf'])

  expect((await client.use('skill', { name: 'notes' })).result).toMatch(/\.agents\/skills\/notes.*Group by area\./s)
  expect(client.of('notice')).toMatchObject([{ title: expect.stringContaining('broken') }])
  expect(mock.requests[0]!.body.messages[0].content).toMatch(/\n- notes: Use for: release notes\n- pdf: Fills forms$/)
  expect(mock.requests[0]!.raw).not.toContain('Group by area.')
  expect((await client.use('skill', { name: 'deploy' })).status).toBe('failed')

  write('.agents/skills/late/SKILL.md', skill('name: late\ndescription: New', ''))
  await client.prompt('/deploy LAB:hello $&')
  expect(mock.requests.at(-1)!.prompts.at(-1)).toContain('Ship LAB:hello $&.')
  expect(offered()).toContain('late')
  await client.prompt('/init LAB:hello')
  expect(mock.requests.at(-1)!.prompts.at(-1)).toContain('Write an AGENTS.md')
  await client.prompt('/etc/hosts LAB:hello')
  expect(mock.requests.at(-1)!.prompts.at(-1)).toBe('"/etc/hosts LAB:hello"')
})

test('/compact replaces the conversation with notes, also for the next worker', async () => {
  const { start, mock, project } = await setUp({}, { aside: () => ({ text: 'The notes.' }) })
  const first = await start({}, showsEverything)
  await first.prompt('/compact')
  expect([first.said(), mock.requests]).toEqual(['There is nothing to summarise yet.', []])
  await first.prompt('LAB:hello early words')

  await first.prompt('/compact the greeting')

  expect(mock.requests[1]!.raw).toMatch(/early words.*the greeting/)
  expect(first.of('compaction_update').at(-1)).toMatchObject({ status: 'completed' })
  const client = await start()
  await client.reopen('resume', first.sessionId, project)
  await client.prompt('LAB:hello')
  expect(mock.requests[2]!.prompts).toEqual([expect.stringContaining('The notes.'), '"LAB:hello"'])
  expect(mock.requests[2]!.raw).not.toContain('early words')
})
