import { expect, test } from 'vitest'
import type { MockRequest, Step } from '../../support/mock-model.ts'
import { setUp, showsEverything } from './setup.ts'

const WINDOW = 8000
const tokensOf = ({ raw }: MockRequest) => Math.ceil(raw.length / 4)

/** A model with a real limit, whose notes list the facts that it has been shown. */
async function setUpSmallModel(contextWindow: number) {
  const within =
    (answer: (request: MockRequest) => Step) =>
    (request: MockRequest): Step =>
      tokensOf(request) > WINDOW
        ? { error: { status: 400, message: 'the request exceeds the available context size' } }
        : { ...answer(request), inputTokens: tokensOf(request) }
  const setup = await setUp(
    { 'big.txt': 'some words\n'.repeat(300) },
    {
      aside: within(({ raw }) => ({ text: [...new Set(raw.match(/fact\d+;/g))].join(' ') })),
      scripts: { talk: within(({ step }) => (step ? { text: 'Noted.' } : { tool: 'read', path: 'big.txt' })) },
    },
  )
  return {
    ...setup,
    start: () => setup.start({ models: { mock: { ...setup.model, contextWindow } } }, showsEverything),
  }
}

test.each([
  ['as the context fills up', WINDOW],
  ['when the context is smaller than settings say', WINDOW * 20],
])('a long conversation is summarised %s, and its history stays whole', async (_, contextWindow) => {
  const { start, mock, project } = await setUpSmallModel(contextWindow)
  const first = await start()
  const facts = Array.from({ length: 16 }, (_, index) => `fact${index};`)
  const compactions = []
  for (const fact of facts) {
    await first.prompt(`LAB:talk ${fact}`)
    expect(first.said()).toBe('Noted.')
    compactions.push(...first.of('compaction_update').map(({ status }) => status))
  }
  expect(compactions.slice(0, 4)).toEqual(['in_progress', 'completed', 'in_progress', 'completed'])
  expect(mock.requests.some((request) => tokensOf(request) > WINDOW)).toBe(contextWindow > WINDOW)

  const client = await start()
  await client.reopen('load', first.sessionId, project)
  expect(client.said('user_message_chunk').match(/fact\d+;/g)).toEqual(facts)
  await client.prompt('LAB:talk')
  expect([...new Set(mock.requests.at(-1)!.raw.match(/fact\d+;/g))]).toEqual(facts)
})

test('a prompt that can never fit is refused, and the conversation goes on without it', async () => {
  const client = await (await setUpSmallModel(WINDOW)).start()
  await client.prompt('LAB:talk fact1;')

  await expect(client.prompt(`LAB:talk ${'long '.repeat(20_000)}`)).rejects.toThrow('does not fit')

  await client.prompt('LAB:talk')
  expect(client.said()).toBe('Noted.')
})
