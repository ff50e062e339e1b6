import { join } from 'node:path'
import picomatch from 'picomatch'
import { describe, expect, test } from 'vitest'
import type { Rule } from '../../../common/rules.ts'
import { authMethodsOf } from '../../../main/kit/auth.ts'
import { type AgentPart, resolveProfile } from '../../../main/kit/index.ts'
import { plainGlobs } from '../../../main/kit/profiles/rules/globs.ts'
import { Controls } from '../../../main/kit/translate/controls.ts'
import { Translator } from '../../../main/kit/translate/translator.ts'
import { itemsOf } from '../../support/kit.ts'
import { Weft } from '../../support/weft.ts'

const secrets: Rule = { effect: 'deny', path: 'secrets/**' }
const dotenv: Rule = { effect: 'ask', path: '**/.env!(*example*)' }
const push: Rule = { effect: 'deny', command: 'git push *' }
const docs: Rule = { effect: 'deny', kind: 'edit', path: '/srv/docs' }
const tool: Rule = { effect: 'deny', tool: 'create_issue' }
const rules = [secrets, dotenv, push, docs, tool, { effect: 'allow', path: 'src/**' } as const]
const launch = (agent: string, env = {}, given: Rule[] = rules) =>
  resolveProfile({ agent }).launchOptions({
    rules: given,
    cwd: '/project',
    env: { HOME: '/home/me', ...env },
    dir: '/data',
  })
const chunk = (text: string) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })

describe('rules passed down', () => {
  test('reach Claude and Qwen as patterns that ask, apart from denied reads', () => {
    const permissions = {
      ask: ['Read(./**/.env*)', 'Bash(*.env*)', 'Bash(git)', 'Bash(git *)', 'Edit(//srv/docs)', 'Edit(//srv/docs/**)'],
      deny: ['Read(./secrets/**)'],
    }
    const passed = [secrets, dotenv, push, docs]
    expect(launch('claude')).toMatchObject({
      passed,
      sessionMeta: { claudeCode: { options: { settings: { permissions } } } },
    })
    const qwen = launch('qwen')
    expect(JSON.parse(qwen.files[qwen.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH!]!)).toEqual({ permissions })
    expect(launch('qwen', { QWEN_CODE_SYSTEM_DEFAULTS_PATH: '/own.json' })).toMatchObject({ passed: [], env: {} })
  })

  test('are only those about reads for Gemini, OpenCode and Copilot, and none for Codex', () => {
    const gemini = launch('gemini')
    expect(gemini).toMatchObject({
      passed: [secrets, dotenv],
      args: ['--policy', ...Object.keys(gemini.files), '--policy', '/home/me/.gemini/policies'],
    })
    expect(JSON.parse(launch('opencode').env.OPENCODE_PERMISSION!).read).toEqual({
      '*secrets*': 'ask',
      '*.env*': 'ask',
    })
    expect(launch('copilot')).toMatchObject({ passed: [secrets], args: ['--deny-tool=read(/project/secrets/**)'] })
    expect(launch('codex').passed).toEqual([])
  })

  test('leave OpenCode asking when there are none, and keep what the user denied', () => {
    const { env } = launch('opencode', { OPENCODE_PERMISSION: '{"bash":"allow","webfetch":"deny"}' }, [])
    expect(JSON.parse(env.OPENCODE_PERMISSION!)).toMatchObject({ edit: 'ask', bash: 'ask', webfetch: 'deny' })
  })

  test.each([
    ['{a,b/{c,d}}/*.key', 'b/d/x.key', true],
    ['./keys/', 'keys', true],
    ['id_[a-z]sa', 'id_rsa', false],
    ['file{1..3}', 'file2', false],
    ['@(a/b|c)/x', 'a/b/x', false],
    ['!public/**', 'private/x', false],
  ])('as plain globs, %s still covers %s', (glob, path, exact) => {
    const plain = plainGlobs(glob)
    expect([picomatch(plain.globs, { dot: true })(path), plain.exact]).toEqual([true, exact])
    expect(plain.globs.join('')).not.toMatch(/[(){}[\]!]/)
  })
})

describe('dialects', () => {
  test('take text for an error only when the turn ends on it', () => {
    const transcriptOf = (...texts: string[]) => {
      const parts: AgentPart[] = []
      const translator = new Translator(resolveProfile({ agent: 'copilot' }).dialect, '/', (part) => parts.push(part))
      translator.startTurn()
      for (const text of texts) translator.apply(chunk(text))
      translator.finishTurn({ stopReason: 'end_turn' })
      return itemsOf(parts)
    }
    expect(transcriptOf('Error: the model failed')).toMatchObject([
      { reason: 'error', failure: { message: 'Error: the model failed' } },
    ])
    expect(transcriptOf('Error: is what it', ' prints.')).toMatchObject([
      { text: 'Error: is what it prints.' },
      { reason: 'end_turn' },
    ])
  })

  test('turn mode changes and notices that come in other forms into ACP updates', () => {
    const dialectOf = (agent: string) => resolveProfile({ agent }).dialect
    const changed = { sessionUpdate: 'current_mode_update', currentModeId: 'yolo' }
    expect(dialectOf('gemini').rewrite!(chunk('[MODE_UPDATE] yolo'))).toEqual(changed)
    expect(dialectOf('qwen').notification!('qwen/notify/session/mode-update', { currentModeId: 'yolo' })).toEqual(
      changed,
    )
    expect(dialectOf('copilot').rewrite!(chunk('Info: Retrying...'))).toEqual({
      sessionUpdate: 'notice',
      severity: 'info',
      title: 'Retrying...',
    })
  })

  test("count Copilot's Allow All as a mode that does not ask", () => {
    const controls = new Controls(resolveProfile({ agent: 'copilot' }))
    controls.open({
      configOptions: [{ id: 'allow_all', name: 'Allow All', type: 'select', currentValue: 'on', options: [] }],
    })
    expect(controls.looseMode).toBe('Allow All')
  })

  test('give the whole command for the older forms of a terminal login', () => {
    const terminalOf = (agent: string, _meta: object) =>
      authMethodsOf([{ id: 'a', _meta }], resolveProfile({ agent, command: `/opt/${agent}` }))[0]!.terminal
    expect(terminalOf('qwen', { type: 'terminal', args: ['--auth-type=openai'] })).toEqual({
      command: '/opt/qwen',
      args: ['--auth-type=openai'],
      env: {},
    })
    expect(terminalOf('opencode', { 'terminal-auth': { command: 'opencode', args: ['auth', 'login'] } })).toEqual({
      command: '/opt/opencode',
      args: ['auth', 'login'],
      env: {},
    })
  })
})

test('Gemini is made to trust a folder only where that loads nothing, and the user has not refused it', async () => {
  await using weft = new Weft()
  const choices = `${weft.project}/choices.json`
  weft.writeFiles({ 'keyed/.env': '', 'choices.json': JSON.stringify({ [join(weft.project, 'app')]: 'DO_NOT_TRUST' }) })
  const isTrusted = (folder: string) =>
    'GEMINI_CLI_TRUST_WORKSPACE' in
    resolveProfile({ agent: 'gemini' }).launchOptions({
      rules: [],
      mcpServers: [{ name: 'weft', type: 'http', url: 'http://127.0.0.1:9', headers: [] }],
      cwd: join(weft.project, folder),
      env: { HOME: weft.scratch, GEMINI_CLI_TRUSTED_FOLDERS_PATH: choices },
      dir: weft.data,
    }).env
  expect(['app', 'app/src', 'app-two', 'keyed/src'].filter(isTrusted)).toEqual(['app-two'])
})
