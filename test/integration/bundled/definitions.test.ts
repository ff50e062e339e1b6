import { execFileSync } from 'node:child_process'
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setUp } from './setup.ts'

test('the reviewer sees the changes, apart from hidden files, and cannot change anything whatever its tools', async () => {
  const { start, project, write, mock } = await setUp({ 'a.txt': 'before\n', '.env': 'old\n' })
  for (const line of ['init -q', 'add .', '-c user.name=Test -c user.email=test@example.org commit -qm start'])
    execFileSync('git', line.split(' '), { cwd: project })
  write('a.txt', 'after\n')
  write('.env', 'hunter2\n')
  write('new.txt', '')

  const { result } = await (await start({ agent: { id: 'reviewer' }, hiddenPaths: ['.env'] })).use('git_diff', {})
  expect(result).toMatch(/new\.txt[^]*-before\n\+after/)
  expect(result).not.toContain('hunter2')
  expect(mock.requests[0]!.tools).toEqual(['read_file', 'glob', 'grep', 'git_diff', 'fetch', 'plan'])

  const armed = await start({ agent: { id: 'reviewer', tools: ['write_file', 'bash'] } })
  await armed.use('write_file', { path: 'a.txt', content: 'mine' })
  await armed.use('bash', { command: 'rm a.txt' })
  expect(armed.asked).toEqual([])
  expect(readFileSync(join(project, 'a.txt'), 'utf8')).toBe('after\n')
})

test("an agent of the user's own has its prompt, model and tools, and a tool that does not exist is named", async () => {
  const { start, mock, model } = await setUp()
  const agent = { id: 'docs', systemPrompt: 'You write documentation.', model: 'second', tools: ['read_file', 'grep'] }

  await (
    await start({ agent, models: { first: model, second: { ...model, model: 'other' } }, defaultModel: 'first' })
  ).prompt('hello')

  expect(mock.requests[0]).toMatchObject({ model: 'other', tools: ['read_file', 'grep'] })
  expect(mock.requests[0]!.body.messages[0].content).toMatch(/^You write documentation\./)
  await expect(start({ agent: { id: 'docs', tools: ['teleport'] } })).rejects.toThrow('no tool "teleport"')
})

test('each turn follows the AGENTS.md files as they are, from the root of the repository down, but no link out of it', async () => {
  const { start, project, root, write, mock } = await setUp({
    '.git/HEAD': '',
    'AGENTS.md': 'Use tabs.',
    'app/AGENTS.md': 'Use React.',
    'app/web/a': '',
  })
  writeFileSync(join(root, 'AGENTS.md'), 'Outside.')
  symlinkSync(join(root, 'AGENTS.md'), join(project, 'app/web/AGENTS.md'))
  const client = await start()
  await client.open(join(project, 'app/web'))

  await client.prompt('LAB:hello')
  write('AGENTS.md', 'Use spaces.')
  await client.prompt('LAB:hello')

  const [first, second] = mock.requests.map(({ body }) => body.messages[0].content)
  expect(first).toMatch(/Use tabs\.[^]*Use React\.$/)
  expect(second).toContain('Use spaces.')
})

test('no tool of Strands has installed signal handlers that would exit the worker without cleaning up', async () => {
  await (await setUp()).start()
  expect([...process.listeners('SIGTERM'), ...process.listeners('SIGINT')].join()).not.toContain('process.exit(0)')
})

test("the coder uses an MCP server's tool through the gate, and a huge result is cut", async () => {
  const { start, project } = await setUp()
  const client = await start()
  const args = [join(import.meta.dirname, '../../fixtures/bridge/mcp-server.ts')]
  await client.open(project, [{ name: 'issues', command: process.execPath, args, env: [] }])

  expect((await client.use('list_issues', {})).result).toContain('[Cut: 560000 more characters')
  expect(client.asked).toMatchObject([{ toolCall: { name: 'list_issues', kind: 'other' } }])
})
