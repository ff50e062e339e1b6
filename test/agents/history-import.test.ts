import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Effect } from 'effect'
import { turn } from '../support/kit.ts'
import { Weft } from '../support/weft.ts'
import type { RealAgent } from './install.ts'
import { type Lab, labFor } from './lab.ts'

async function importAndContinue({ agent, project, mock, launch }: Lab) {
  const { providers, env } = launch().options
  const [{ command, args }] = providers!
  await using weft = new Weft({ agents: { [agent]: { command, args, env } } })
  const history = async (...words: string[]) => {
    const { status, stdout, stderr } = await weft.cli(['history', ...words])
    assert.equal(status, 0, stderr)
    return stdout
  }

  assert.match(await history('import', '--agent', agent, '--cwd', project), /^Imported 1 of 1/)
  assert.match(await history('import', '--agent', agent, '--cwd', project), /^Imported 0 of 1 sessions; 1 already/)
  const [{ sessionId }] = JSON.parse(await history('search', 'albatross', '--json'))
  assert.match(await history('export', sessionId), /BETA/)

  const { answer, stderr } = await weft.run('--session', sessionId, 'Please run LAB:hello')
  assert.equal(answer, 'Hello from the mock.')
  assert.doesNotMatch(stderr, /lost its context/)
  assert.match(
    JSON.stringify(mock.requests.findLast((request) => JSON.stringify(request).includes('LAB:hello'))),
    /albatross/,
  )
}

const check = Effect.fnUntraced(function* (agent: RealAgent) {
  const lab = yield* labFor(agent)
  yield* Effect.scoped(
    Effect.flatMap(lab.open(), ({ session }) => turn(session, 'The albatross asks: please run LAB:tools')),
  )
  yield* Effect.promise(() => importAndContinue(lab))
}, Effect.scoped)

for (const agent of ['claude', 'qwen'] as const) {
  await test(`a session that ${agent} had outside Weft is imported once, found and continued`, () =>
    Effect.runPromise(check(agent)))
}
