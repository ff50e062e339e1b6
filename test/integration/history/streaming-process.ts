// Streams turns into a new session until it is killed. It prints the session's id, then each entry as a watcher gets it.
import { setImmediate } from 'node:timers/promises'
import { Effect, Scope, Stream } from 'effect'
import { type Part, Sequencer } from '../../../common/transcript/index.ts'
import { answer, command, finish, prompt } from './parts.ts'
import { openHistory } from './store.ts'

const [folder, mode] = process.argv.slice(2)
const { run, add, append, journal, sessions } = await openHistory(folder)
const publish = (value: unknown) =>
  new Promise((resolve) => process.stdout.write(`${JSON.stringify(value)}\n`, resolve))

const id = await add([])
await run(Scope.provide(sessions.lease(id), Scope.makeUnsafe()))

if (mode === 'hold') {
  const [start] = command('call', 'npm test')
  const waiting: Part = {
    type: 'approval',
    toolCallId: 'call',
    approval: { state: 'waiting', reason: 'No rule matches' },
  }
  await append(id, [prompt('fix it'), ...answer('Half an').slice(0, -1), start, waiting])
  await publish(id)
  process.stdin.resume()
} else {
  await publish(id)
  void run(Stream.runForEach(journal.watch(id, 0), (batch) => Effect.promise(() => publish(batch))))
  const sequencer = new Sequencer()
  for (let turn = 0; ; turn++) {
    const words = Array.from({ length: 20 + ((turn * 397) % 2500) }, (_, word) => `t${turn}w${word} `)
    const parts = [
      prompt(`turn ${turn}`),
      ...answer(...words),
      ...command('call', 'make', ...words.slice(0, 40)),
      finish,
    ]
    while (parts.length > 0) {
      await run(
        journal.append(
          id,
          parts.splice(0, 7).map((part) => sequencer.place(part, Date.now())),
        ),
      )
      await setImmediate()
    }
  }
}
