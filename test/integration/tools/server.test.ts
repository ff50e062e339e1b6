import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { Effect, Exit, Scope } from 'effect'
import { expect, test, vi } from 'vitest'
import type { UserAnswer } from '../../../common/approvals.ts'
import { ToolEndpoint } from '../../../main/agents/index.ts'
import { isRunning } from '../../support/kit.ts'
import { openPolicy } from '../policy/open-policy.ts'

/** An MCP client with a session's credential, as an agent would have. */
async function openTools(...args: Parameters<typeof openPolicy>) {
  const policy = await openPolicy(...args)
  const scope = Scope.makeUnsafe()
  const options = await policy.run(
    Effect.gen(function* () {
      const endpoint = yield* ToolEndpoint
      return yield* endpoint.admit(policy.session.id, { mcpServers: [yield* endpoint.server] })
    }).pipe(Scope.provide(scope)),
  )
  const { url, headers } = options.mcpServers![0] as any
  const client = new Client({ name: 'test', version: '1' })
  const requestInit = { headers: { authorization: headers[0].value } }
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }))

  const outside = async (command: unknown, signal?: AbortSignal) => {
    const call = { name: 'run_outside_sandbox', arguments: { command, reason: 'It needs a key.' } }
    const { content, isError } = await client.callTool(call, undefined, { signal })
    return { text: (content as any)[0].text as string, isError }
  }
  const card = async () => (await policy.pendingWhen((all) => all.length > 0))[0]!
  const answer = async (given: UserAnswer) => policy.run(policy.approvals.answer((await card()).id, given))
  const endSession = () => policy.run(Scope.close(scope, Exit.void))
  return { ...policy, url, options, client, outside, card, answer, endSession }
}

test('a command leaves the sandbox with one Allow, and only an outside rule spares the card', async () => {
  const rules = [
    { effect: 'allow', command: 'echo *' },
    { effect: 'allow', tool: 'run_outside_sandbox' },
    { effect: 'deny', command: 'rm *' },
  ]
  await using tools = await openTools({ policy: { rules } })

  const first = tools.outside('echo one')
  const { proposed, ...card } = await tools.card()
  expect(card).toMatchObject({ outside: true, title: 'It needs a key.', detail: { command: 'echo one' } })
  expect(proposed).toEqual([{ effect: 'allow', command: 'echo *', outside: true, project: tools.weft.project }])
  await tools.answer({ allow: true, remember: { scope: 'session', rules: proposed } })
  expect(await first).toEqual({ text: 'one\nExit status 0', isError: false })
  expect((await tools.outside('echo two')).text).toBe('two\nExit status 0')

  const rejected = tools.outside('echo three && touch made')
  await tools.answer({ allow: false, note: 'Not now.' })
  expect(await rejected).toEqual({ text: 'The user rejected this call. Their note: Not now.', isError: true })
  expect(existsSync(join(tools.weft.project, 'made'))).toBe(false)
  expect((await tools.outside('rm x')).text).toContain('The rule `rm *` denies')

  expect((await tools.log()).map(({ subject, outcome, by }) => [subject, outcome, by]).reverse()).toEqual([
    ['echo one', 'allowed', 'user'],
    ['echo two', 'allowed', 'policy'],
    ['echo three && touch made', 'rejected', 'user'],
    ['rm x', 'rejected', 'policy'],
  ])
})

test('an Allow inside the sandbox carries over once, to the same command, if nothing came between', async () => {
  await using tools = await openTools()
  const allowInside = async () => (await tools.ask('exit 3')).answer({ allow: true })
  const asksAgain = async (command: string) => {
    const call = tools.outside(command)
    await tools.answer({ allow: false })
    expect((await call).isError).toBe(true)
  }

  await allowInside()
  expect((await tools.outside('exit 3')).text).toBe('Exit status 3')
  await asksAgain('exit 3')

  await allowInside()
  await asksAgain('exit 4')
  await asksAgain('exit 3')

  await allowInside()
  tools.approvals.endTurn(tools.session.id)
  await asksAgain('exit 3')
})

test('a card is withdrawn when the agent gives up, and a command ends with the turn', async () => {
  await using tools = await openTools(undefined, { preset: 'full' })
  const giveUp = new AbortController()
  const abandoned = tools.outside('cat .env', giveUp.signal).catch(() => {})
  await tools.card()
  giveUp.abort()
  await abandoned
  await tools.pendingWhen((all) => all.length === 0)

  const running = tools.outside('echo $$ > pid.tmp && mv pid.tmp pid && exec sleep 60')
  const pid = await vi.waitFor(() => Number(readFileSync(join(tools.weft.project, 'pid'), 'utf8')), 30_000)
  tools.approvals.endTurn(tools.session.id)
  expect(await running).toEqual({ text: 'The turn has ended.', isError: true })
  expect(isRunning(pid)).toBe(false)
})

test('the server names wrong arguments, and takes a credential only while its session lasts', async () => {
  await using tools = await openTools()
  expect(await tools.outside(7)).toMatchObject({ text: expect.stringMatching(/wrong[^]*command/), isError: true })
  expect((await fetch(tools.url, { method: 'POST' })).status).toBe(403)
  expect((await tools.client.listTools()).tools).toContainEqual(
    expect.objectContaining({ inputSchema: expect.objectContaining({ required: ['command', 'reason'] }) }),
  )
  await tools.endSession()
  await expect(tools.client.listTools()).rejects.toMatchObject({ code: 403 })
})

test("an agent's request to call the server is granted, and one for a namesake is not", async () => {
  await using tools = await openTools()
  const asks = (server: string, tool: string) =>
    tools.run(
      tools.options.onPermission!({
        toolCall: { detail: { kind: 'other', mcp: { server, tool } } },
        allowOptionId: 'yes',
      } as any) as Effect.Effect<unknown>,
    )
  expect(await asks('weft', 'run_outside_sandbox')).toEqual({ optionId: 'yes' })
  expect(await asks('other', 'run_outside_sandbox')).toBeUndefined()
  expect(await asks('weft', 'tracker_delete')).toBeUndefined()
})

test('an agent that was given no shell is offered no way to run a command', async () => {
  const agents = { writer: { systemPrompt: 'Write.', tools: ['read_file'] } }
  await using tools = await openTools({ agents }, { agent: 'writer', preset: 'full' })
  expect((await tools.client.listTools()).tools.map(({ name }) => name)).not.toContain('run_outside_sandbox')
  expect((await tools.outside('true')).text).toBe('This session has no tool run_outside_sandbox.')
})

test('no half of a key is left where long output is cut', async () => {
  await using tools = await openTools({ policy: { preset: 'full' } })
  const key = 'sk-made-up-0123456789abcdef'
  tools.secrets.redactor.add(key)
  const { text } = await tools.outside(`printf 'Some words, and ${key}%29988s' .`)
  expect(text).toMatch(/^\[The first 12 characters are left out.]\nand \[hidden] +\.\nExit status 0$/)
})
