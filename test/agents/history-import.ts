// Has a session with a real agent outside Weft, then imports it, finds it and continues it with the built command line.
//   node test/agents/history-import.ts [AGENT...]
import assert from 'node:assert/strict'
import { Effect } from 'effect'
import { turn } from '../support/kit.ts'
import { Weft } from '../support/weft.ts'
import { install, type RealAgent } from './install.ts'
import { isIsolated, runIsolated } from './isolation.ts'
import { type Lab, labFor } from './lab.ts'

const agents = (process.argv.length > 2 ? process.argv.slice(2) : ['claude', 'qwen']) as RealAgent[]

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
  console.log(`${agent}: an earlier session was imported once, found and continued`)
}, Effect.scoped)

if (isIsolated()) {
  for (const agent of agents) await Effect.runPromise(check(agent))
} else {
  agents.forEach(install)
  process.exitCode = runIsolated([process.execPath, import.meta.filename, ...agents])
}
