import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { startMock } from '../../support/mock-model.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { CLI, jsonLines, untilOutput, Weft } from '../../support/weft.ts'

function withAgent(settings = {}) {
  const weft = new Weft()
  weft.writeSettings({ agents: { mine: scriptedAgent({ store: weft.home }) }, ...settings })
  return weft
}

const onTerminal = (weft: Weft, PROMPT: string) =>
  spawn('script', ['-qec', 'node "$CLI" run --agent mine "$PROMPT"', '/dev/null'], {
    cwd: weft.project,
    env: { ...weft.env, CLI, PROMPT },
  })

const finishes = (parts: any[]) => parts.filter(({ type }) => type === 'finish').map((part) => part.finishReason)

test('coder edits, creates and runs in the given folder', async () => {
  await using weft = new Weft()
  const mock = await startMock({ dir: weft.project })
  weft.writeSettings({ models: { mock: mock.model } })
  Object.assign(weft.env, mock.env)
  weft.writeFiles({ 'notes.txt': 'alpha\nbeta\ngamma\n' })
  const { answer, parts, id } = await weft.run(
    '--agent',
    'coder',
    '--cwd',
    weft.project,
    '--preset',
    'full',
    'LAB:tools',
  )
  await mock.close()

  expect(readFileSync(join(weft.project, 'notes.txt'), 'utf8')).toBe('alpha\nBETA\ngamma\n')
  expect(readdirSync(weft.project).sort()).toEqual(['allowed.txt', 'new.txt', 'notes.txt', 'rejected.txt'])
  expect(answer).toContain('All steps are **done**.')
  expect(parts).toContainEqual(
    expect.objectContaining({ type: 'tool-output-available', output: expect.stringContaining('one\ntwo') }),
  )
  expect(parts.at(-1)).toMatchObject({ type: 'finish', finishReason: 'end_turn' })
  expect(new Set(parts.map((part) => part.sessionId))).toEqual(new Set([id]))
})

test('the answer goes to stdout, and a stored session continues with its context', async () => {
  await using weft = withAgent()
  const first = await weft.cli(['run', '--agent', 'mine', '-'], { input: 'from stdin' })
  expect(first).toMatchObject({ status: 0, stdout: 'You said: from stdin\n' })
  const [listed] = JSON.parse((await weft.cli(['history', 'list', '--json'])).stdout)
  expect(listed).toMatchObject({ title: 'from stdin', agent: 'mine', cwd: weft.project })
  expect((await weft.run('--session', listed.id, script({ report: 'context' }))).answer).toBe('["from stdin"]')
})

test.each([
  [['run', 'hello'], 2, '--agent'],
  [['run', '--agent', 'mine'], 2, 'prompt is missing'],
  [['run', '--agent', 'mine', '--preset', 'all', 'hello'], 2, 'read-only, ask, edit, auto, full'],
  [['run', '--agent', 'mine', '--jsno', 'hello'], 2, '--jsno'],
  [['serve', '--port', 'x'], 2, '--port'],
  [['.', 'extra'], 2, 'extra'],
  [['rnu'], 2, 'neither a command nor a folder'],
  [['agent', 'mine'], 2, 'neither a bundled agent'],
  [['run', '--agent', 'nobody', 'hello'], 1, 'no agent "nobody"'],
  [['run', '--agent', 'mine', '--cwd', 'nowhere', 'hello'], 1, 'no folder'],
  [['run', '--session', 'gone', 'hello'], 1, 'gone'],
])('weft %j exits with %i and names the cause', async (args, status, cause) => {
  await using weft = withAgent()
  expect(await weft.cli(args)).toEqual({ status, stdout: '', stderr: expect.stringContaining(cause) })
})

test('--help counts anywhere, and a prompt may start with a dash', async () => {
  await using weft = withAgent()
  expect((await weft.cli(['run', '--agent', 'mine', '--help'])).stdout).toMatch(/^Usage/)
  expect((await weft.cli(['run', '- one\n- two', '--agent', 'mine'])).stdout).toBe('You said: - one\n- two\n')
})

test('a turn goes on when nobody reads stderr', async () => {
  await using weft = withAgent()
  const child = weft.start(['run', '--agent', 'mine', 'hello'])
  child.stderr.destroy()
  expect(await Promise.all([text(child.stdout), once(child, 'exit')])).toEqual(['You said: hello\n', [0, null]])
})

test.runIf(process.platform === 'linux').each([
  ['node "$CLI" history list --json >/dev/full', /output is incomplete.*no space/],
  ['mkdir gone && cd gone && rmdir ../gone && node "$CLI" policy check --read a', /folder no longer exists/],
])('%s fails and names the cause', async (line, cause) => {
  await using weft = new Weft()
  const { status, stderr } = spawnSync('sh', ['-c', line], { cwd: weft.project, env: { ...weft.env, CLI } })
  expect([status, String(stderr)]).toEqual([1, expect.stringMatching(cause)])
})

test('with no terminal a request is rejected, and stderr gives the rule that allows it', async () => {
  await using weft = withAgent()
  const prompt = script({ run: 'touch made.txt' })
  const { stderr, parts } = await weft.run('--agent', 'mine', prompt)
  expect(existsSync(join(weft.project, 'made.txt'))).toBe(false)
  expect(finishes(parts)).toEqual(['end_turn'])

  const rules = JSON.parse(`[${/would allow it: (.*)/.exec(stderr)![1]}]`)
  weft.writeSettings({ agents: { mine: scriptedAgent() }, policy: { rules } })
  await weft.run('--agent', 'mine', prompt)
  expect(existsSync(join(weft.project, 'made.txt'))).toBe(true)
})

test.runIf(process.platform === 'linux')(
  'on a terminal each request is asked, and a note reaches the agent',
  async () => {
    await using weft = withAgent()
    const terminal = onTerminal(weft, script({ run: 'touch yes.txt' }, { run: 'touch no.txt' }))
    await untilOutput(terminal.stdout, /touch yes.txt.*Allow\?/s)
    terminal.stdin.write('y\n')
    await untilOutput(terminal.stdout, /touch no.txt.*Allow\?/s)
    terminal.stdin.write('use mkdir\n')
    await untilOutput(terminal.stdout, /You said: I rejected this call: touch no.txt\s+use mkdir/)
    expect(await once(terminal, 'exit')).toEqual([0, null])
    expect(readdirSync(weft.project)).toEqual(['yes.txt'])
  },
)

test.runIf(process.platform === 'linux')('keys typed ahead approve nothing, and Ctrl+D rejects the rest', async () => {
  await using weft = withAgent()
  const go = join(weft.scratch, 'go')
  const terminal = onTerminal(
    weft,
    script({ waitForFile: go }, ...['a', 'b', 'c'].map((name) => ({ run: `touch ${name}` }))),
  )
  terminal.stdin.write('y\nyes')
  await untilOutput(terminal.stdout, /yes/)
  writeFileSync(go, '')
  await untilOutput(terminal.stdout, /touch a.*Allow\?/s)
  terminal.stdin.write('\n')
  await untilOutput(terminal.stdout, /touch b.*Allow\?/s)
  const exited = once(terminal, 'exit')
  terminal.stdin.write('\x04')
  await untilOutput(terminal.stdout, /no terminal to ask about: touch c/)
  expect(await exited).toEqual([0, null])
  expect(readdirSync(weft.project)).toEqual([])
})

test('a turn that ends at a rule says so, and the agent is told why once', async () => {
  await using weft = withAgent({ policy: { rules: [{ effect: 'deny', command: 'git push *' }] } })
  const stopped = await weft.run('--agent', 'mine', script({ run: 'git push' }))
  expect(finishes(stopped.parts)).toEqual(['stopped_by_rule', 'end_turn'])
  expect(stopped.answer).toMatch(/You said: My permission policy rejected this call: git push\n.*git push \*/)

  const wentOn = await weft.run('--agent', 'mine', script({ run: 'git push' }, { say: 'I will not push.' }))
  expect(finishes(wentOn.parts)).toEqual(['end_turn'])
})

test('a call that ran unasked against a rule is flagged', async () => {
  await using weft = withAgent({ policy: { rules: [{ effect: 'deny', command: 'touch *' }] } })
  const { stderr } = await weft.run('--agent', 'mine', script({ run: 'touch a', ask: false }))
  expect(stderr).toContain('Ran without asking: touch a')
})

test('Ctrl+C ends the turn as cancelled, with status 130', async () => {
  await using weft = withAgent()
  const child = weft.start(['run', '--agent', 'mine', '--json', script({ say: 'begun' }, { waitForCancel: true })])
  await untilOutput(child.stdout, /begun/)
  child.kill('SIGINT')
  const [rest, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')])
  expect(status).toBe(130)
  expect(jsonLines(rest).at(-1)).toMatchObject({ type: 'finish', finishReason: 'cancelled' })
})

test('a session takes one turn at a time across processes, while others run beside it', async () => {
  await using weft = withAgent()
  const go = join(weft.scratch, 'go')
  const child = weft.start([
    'run',
    '--agent',
    'mine',
    '--json',
    script({ say: 'begun' }, { waitForFile: go }, { say: 'ended' }),
  ])
  const [{ id }] = jsonLines((await untilOutput(child.stdout, /begun.*\n/)).split('\n')[0])

  const [refused, ...others] = await Promise.all([
    weft.cli(['run', '--session', id, 'me too']),
    ...['a', 'b', 'c'].map((name) => weft.cli(['run', '--agent', 'mine', name])),
  ])
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining(String(child.pid)) })
  expect(others.map(({ stdout }) => stdout)).toEqual(['You said: a\n', 'You said: b\n', 'You said: c\n'])
  writeFileSync(go, '')
  expect(await text(child.stdout)).toContain('ended')
  expect(Object.keys(JSON.parse(readFileSync(join(weft.data, 'bindings.json'), 'utf8')).bindings)).toHaveLength(4)
})

test('a known key reaches no file of the data folder, even when it streams in pieces', async () => {
  await using weft = withAgent()
  const key = 'tok-5f1c9e7a2b4d6c8e'
  weft.env.DEPLOY_TOKEN = key
  const steps = script({ say: key.slice(0, 9) }, { sleep: 50 }, { say: key.slice(9) }, { run: `echo ${key}` })
  const { answer } = await weft.run('--agent', 'mine', '--preset', 'full', `${key}\n${steps}`)
  expect(answer).toBe('tok[hidden]')
  for (const file of readdirSync(weft.data, { recursive: true, withFileTypes: true })) {
    if (file.isFile()) expect(readFileSync(join(file.parentPath, file.name), 'latin1'), file.name).not.toContain(key)
  }
})

test('settings with a BOM, CRLF, comments, trailing commas and ~ behave like the clean file', async () => {
  await using weft = new Weft()
  const { command, args } = scriptedAgent()
  writeFileSync(join(weft.home, 'agent'), `#!/bin/sh\nexec '${command}' '${args[0]}' '{}'\n`, { mode: 0o755 })
  const typed = [
    '\uFEFF{',
    '// mine',
    '"agents": { "mine": { "command": "~/agent", }, },',
    '"policy": { "rules": [',
    '{ "effect": "deny", "path": "~/private/**" }, /* keep out */',
    '], },',
    '}',
  ]
  weft.writeSettings(typed.join('\r\n'))
  expect(await weft.run('--agent', 'mine', 'hello')).toMatchObject({ answer: 'You said: hello', stderr: '' })
  const { stdout } = await weft.cli(['policy', 'check', '--json', '--read', join(weft.home, 'private/a')])
  expect(JSON.parse(stdout).effect).toBe('deny')
})
