import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { Effect, Stream } from 'effect'
import { expect, test } from 'vitest'
import { stop, untilOutput } from '../../support/weft.ts'
import { killAndCheck, weftToKill } from './crash.ts'
import { turn } from './parts.ts'
import { scratchHistory } from './store.ts'

/** Another Weft process on `folder`, with a leased session in mid-turn. */
async function startWriter(folder: string) {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'mid-turn-process.ts'), folder], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  return { id: (await untilOutput(child.stdout, /\n/)).trim(), pid: child.pid, kill: () => stop(child, 'SIGKILL') }
}

test('a run that is killed while streaming loses nothing that it had printed', async () => {
  await using weft = weftToKill()
  for (const delayMs of [3, 47, 210]) expect(await killAndCheck(weft, delayMs)).toBeGreaterThan(0)
})

test('processes that start together on an empty folder each get a session, and only a dead one is recovered', async () => {
  await using scratch = scratchHistory()
  const [doomed, ...others] = await Promise.all([1, 2, 3].map(() => startWriter(scratch.folder)))
  await using _writers = {
    [Symbol.asyncDispose]: async () => {
      for (const { kill } of [doomed, ...others]) await kill()
    },
  }
  const { run, journal, sessions } = await scratch.open()

  expect((await run(sessions.leasedElsewhere)).get(doomed.id)).toBe(doomed.pid)
  await expect(run(Effect.scoped(sessions.lease(doomed.id)))).rejects.toThrow(
    `another Weft process (pid ${doomed.pid})`,
  )
  await expect(run(sessions.delete(doomed.id))).rejects.toThrow('another Weft process')

  await doomed.kill()
  await run(
    sessions.watch(doomed.id).pipe(
      Stream.takeUntil(({ outcome }) => outcome === 'interrupted'),
      Stream.runDrain,
    ),
  )
  expect(await run(journal.items(doomed.id))).toMatchObject([
    { type: 'prompt' },
    { type: 'text', text: 'Half an', done: true },
    { type: 'tool', status: 'cancelled', approval: { state: 'withdrawn' } },
    { type: 'finish', reason: 'interrupted' },
  ])
  expect([...(await run(sessions.leasedElsewhere)).keys()].toSorted()).toEqual(others.map(({ id }) => id).toSorted())
  expect((await run(journal.items(others[0].id))).at(-1)).toMatchObject({ status: 'running' })
})

test('a lease whose pid now belongs to another program blocks nothing', async () => {
  await using scratch = scratchHistory()
  const { run, add, database, sessions } = await scratch.open()
  const id = await add(turn('one', 'two'))
  await run(
    database.transaction((sql) => sql.run('INSERT INTO leases VALUES (?, ?, ?)', id, process.ppid, 'an earlier start')),
  )
  await run(Effect.scoped(sessions.lease(id)))
  expect((await run(sessions.leasedElsewhere)).size).toBe(0)
})

test('a deletion or an import that a crash cut short is cleared away at the next start', async () => {
  await using scratch = scratchHistory()
  const before = await scratch.open()
  const id = await before.add(turn('one', 'two'))
  await before.run(
    before.database.transaction((sql) => {
      sql.run('UPDATE sessions SET hidden = 1')
      sql.run('INSERT INTO leases VALUES (?, ?, ?)', id, process.ppid, 'an earlier start')
    }),
  )
  await before.close()

  const { run, database } = await scratch.open()
  await expect
    .poll(() => run(database.read((sql) => sql.all('SELECT key FROM sessions UNION ALL SELECT id FROM runs'))))
    .toEqual([])
})
