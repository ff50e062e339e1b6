// Holds a new session in mid-turn until it is killed, and prints the session's id.
import { Scope } from 'effect'
import type { Part } from '../../../common/transcript/index.ts'
import { answer, command, prompt } from './parts.ts'
import { openHistory } from './store.ts'

const { run, add, append, sessions } = await openHistory(process.argv[2])
const id = await add([])
await run(Scope.provide(sessions.lease(id), Scope.makeUnsafe()))

const [start] = command('call', 'npm test')
const waiting: Part = {
  type: 'approval',
  toolCallId: 'call',
  approval: { state: 'waiting', reason: 'No rule matches' },
}
await append(id, [prompt('fix it'), ...answer('Half an').slice(0, -1), start, waiting])
console.log(id)
process.stdin.resume()
