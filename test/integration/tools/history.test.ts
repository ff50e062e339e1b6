import { afterAll, beforeAll, expect, test } from 'vitest'
import { mentionBlock } from '../../../common/mentions.ts'
import { Client } from '../../support/client.ts'
import { script } from '../../support/scripted-agent.ts'
import { toolsOf } from '../../support/weft-tools.ts'
import { withAgent } from '../sessions/setup.ts'

const KEY = 'sk-made-up-4f9c2e7a1b'
const weft = withAgent()
let client: Client
beforeAll(async () => {
  weft.env.MY_API_KEY = KEY
  client = await Client.start(weft)
})
afterAll(() => weft.dispose())

async function sessionIn(folder: string, prompt: string, ...attachments: object[]) {
  const session = await client.session('mine', folder, 'full')
  await session.turn(prompt, ...attachments)
  return session
}

test("history tools give what was said in the session's own project, and nothing that is hidden", async () => {
  weft.writeFiles({ 'private/plan.txt': 'walrus from a file\n' })
  const attached = { type: 'resource', resource: { uri: 'attachment:///.env', text: 'walrus attached' } }
  const steps = script({ run: 'cat private/plan.txt' }, { say: `The walrus parser uses ${KEY}` })
  const earlier = await sessionIn(weft.project, `Name the parser\n${steps}`, attached)
  const foreign = await sessionIn(weft.home, 'A walrus of another project')
  const deleted = await sessionIn(weft.project, 'A walrus that was deleted')
  await deleted.call('sessions.delete')
  const tools = await toolsOf(await client.session('mine', weft.project))

  const { hits } = JSON.parse(await tools.call('search_history', { query: 'walrus' }))
  expect(hits.map(({ id }: any) => id)).toEqual([earlier.id, earlier.id])
  expect(hits[0]).toMatchObject({ agent: 'mine', by: 'agent', text: 'The walrus parser uses [hidden]' })
  for (const query of ['walrus from a file', 'walrus attached', KEY])
    expect(await tools.call('search_history', { query })).toMatch(/^No prompt/)

  const page = await tools.call('read_session', { id: earlier.id })
  expect(page).toMatch(/0\. User: Name the parser[^]*Tool, completed[^]*Agent: The walrus parser uses \[hidden]/)
  expect(page).not.toMatch(/from a file|walrus attached/)
  for (const { id } of [foreign, deleted])
    await expect(tools.call('read_session', { id })).rejects.toThrow('This project has no session')
})

test('a long session is read a page at a time, with nothing left out', async () => {
  const answers = Array.from({ length: 9 }, (_, n) => [{ say: `Part ${n} `, times: 700 }, { think: 'Next' }])
  const long = await sessionIn(weft.project, script(...answers.flat()))
  const tools = await toolsOf(long)
  const pages: string[] = []
  for (let from: string | undefined = '0'; from; from = /read from (\d+)\.$/.exec(pages.at(-1)!)?.[1])
    pages.push(await tools.call('read_session', { id: long.id, from: Number(from) }))
  expect(pages.length).toBeGreaterThan(2)
  expect(pages.join().match(/(?<=Agent: Part )\d/g)).toEqual(answers.map((_, n) => String(n)))
})

test('a mentioned session is explained to the agent ahead of the text', async () => {
  await sessionIn(weft.project, 'See @Parser', mentionBlock({ kind: 'session', id: 'abc', name: 'Parser' }))
  expect(weft.prompts().at(-1)).toEqual([expect.stringMatching(/@Parser .*read_session.*"abc"/), 'See @Parser'])
})

test('the tools cost under 1,000 tokens, and a setting turns them off', async () => {
  const tools = await toolsOf(await client.session('mine', weft.project))
  const offered = (await tools.list()).map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))
  // JSON of English takes about four characters a token.
  expect(JSON.stringify([tools.instructions, offered]).length / 3.7).toBeLessThan(1000)

  await client.call('settings.set', { path: ['agentTools', 'enabled'], value: false })
  expect((await tools.list()).map(({ name }) => name)).toEqual(['run_outside_sandbox'])
  await expect(tools.call('search_history', { query: 'walrus' })).rejects.toThrow('has no tool')
})
