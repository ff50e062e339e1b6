import { Effect, Fiber } from 'effect'
import { expect, it } from 'vitest'
import { subjectOf, type UserAnswer } from '../../../common/approvals.ts'
import { SandboxPolicy } from '../../../main/policy/index.ts'
import { openPolicy } from './open-policy.ts'

async function openHosts(rules: object[] = []) {
  const policy = await openPolicy({ policy: { rules } }, { preset: 'auto' })
  const hosts = await policy.run(Effect.service(SandboxPolicy))
  const judge = (host: string, expected?: boolean) =>
    hosts.judgeHost({ sessionId: policy.session.id, host, port: 443, expected })
  const cards = () => policy.pendingWhen((all) => all.length > 0)
  return {
    ...policy,
    judge,
    cards,
    connect: async (host: string, expected?: boolean) => (await policy.run(judge(host, expected))).allowed,
    answer: async (answer: UserAnswer) => policy.run(policy.approvals.answer((await cards())[0]!.id, answer)),
  }
}

it('connections to one host share a card, and its answer holds until the turn ends or a rule is saved', async () => {
  await using policy = await openHosts()
  const both = Promise.all([policy.connect('a.example'), policy.connect('a.example')])
  expect((await policy.cards()).map((card) => subjectOf(card))).toEqual(['a.example'])
  await policy.answer({ allow: true })
  expect([...(await both), await policy.connect('a.example')]).toEqual([true, true, true])

  policy.approvals.endTurn(policy.session.id)
  const next = policy.connect('a.example')
  await policy.answer({ allow: false })
  expect([await next, await policy.connect('a.example')]).toEqual([false, false])

  const saveRule = (effect: string) =>
    policy.run(policy.settings.update(() => [{ path: ['policy', 'rules'], value: [{ effect, host: '*.example' }] }]))
  await saveRule('allow')
  expect([await policy.connect('a.example'), await policy.connect('a.example')]).toEqual([true, true])
  await saveRule('deny')
  expect(await policy.connect('a.example')).toBe(false)
  expect((await policy.log()).map(({ subject, outcome, by }) => `${subject} ${outcome} by ${by}`).reverse()).toEqual([
    'a.example allowed by user',
    'a.example rejected by user',
    'a.example allowed by policy',
    'a.example rejected by policy',
  ])
})

it("the project's registry passes unless a rule stops it, and an allowed fetch does not ask again as it connects", async () => {
  await using policy = await openHosts([{ effect: 'deny', host: 'b.example' }])
  expect([await policy.connect('a.example', true), await policy.connect('b.example', true)]).toEqual([true, false])
  await (
    await policy.ask({ name: 'fetch', detail: { kind: 'fetch', url: 'https://c.example/page' } })
  ).answer({ allow: true })
  expect(await policy.connect('c.example')).toBe(true)
})

it('a card stays while any connection waits, and is withdrawn with the last', async () => {
  await using policy = await openHosts()
  const start = () => policy.run(Effect.forkDetach(policy.judge('a.example'), { startImmediately: true }))
  const [first, second] = [await start(), await start()]
  await policy.cards()
  await policy.run(Fiber.interrupt(first))
  expect(await policy.pendingWhen(() => true)).toHaveLength(1)
  await policy.run(Fiber.interrupt(second))
  await policy.pendingWhen((all) => all.length === 0)
  await expect.poll(() => policy.log()).toMatchObject([{ outcome: 'withdrawn' }])
})
