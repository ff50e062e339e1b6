// What the sandbox adds to an agent's start, to a command and to a session's memory. FILES sets the large project's size.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, ManagedRuntime } from 'effect'
import type { Preset } from '../../common/rules.ts'
import { runProcess, type Variables } from '../../main/processes/index.ts'
import { Sandbox } from '../../main/sandbox/index.ts'
import { servicesIn } from '../../main/services.ts'
import { newRecord } from '../integration/history/store.ts'
import { descendantsOf } from '../support/processes.ts'
import { Repository } from '../support/repository.ts'
import { Weft } from '../support/weft.ts'
import { fillRepository } from './large-repository.ts'
import { elapsedMs, median, medians, report } from './measure.ts'

if (process.platform !== 'linux') process.exit()
const rounds = Number(process.env.ROUNDS ?? 7)

const proportionalMb = (pid: number) =>
  Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))![1]) / 1024
const memoryMb = () =>
  [
    process.pid,
    ...descendantsOf(process.pid)
      .filter(({ command }) => !command.startsWith('ps '))
      .map(({ pid }) => pid),
  ].reduce((sum, pid) => sum + proportionalMb(pid), 0)

async function measure(weft: Weft, label: string, preset: Preset, place: object) {
  const env = weft.env as Variables
  const session = newRecord({ cwd: weft.project, project: weft.project, ...place, preset })
  const coder = { name: 'Coder', env, trusted: [] }
  // An agent with a model and Weft's tools on loopback. Nothing connects to either.
  const trusted = [41_001, 41_002].map((port) => ({ host: '127.0.0.1', port }))
  const outside = { ...coder, trusted, needs: { folders: [], shared: [], settings: [], hosts: [] } }
  const plan = { purpose: 'tool', command: '/bin/true', args: [], cwd: session.cwd, env } as const
  const bareMs = (await medians(rounds, { bare: () => elapsedMs(() => Effect.runPromise(runProcess(plan))) })).bare

  const figures = {
    first: [] as number[],
    search: [] as number[],
    again: [] as number[],
    command: [] as number[],
    memory: [] as number[],
  }
  const start = Effect.gen(function* () {
    const began = performance.now()
    const { enclosure } = yield* (yield* Sandbox).enclose(session, outside)
    const { status } = yield* runProcess({ ...plan, boundary: enclosure!.process.boundary })
    if (status !== 0) throw new Error('The sandbox did not start')
    const startMs = performance.now() - began - bareMs
    yield* enclosure!.confirm
    return { startMs, searchMs: performance.now() - began }
  })
  const commands = Effect.gen(function* () {
    const { enclosure } = yield* (yield* Sandbox).enclose(session, coder)
    yield* enclosure!.confirm
    const [command, ...args] = [...enclosure!.commands.prefix, plan.command]
    for (let count = 0; count < 5; count++) {
      const began = performance.now()
      yield* enclosure!.admit({ kind: 'execute', command: 'true' })
      yield* runProcess({ ...plan, command, args })
      figures.command.push(performance.now() - began - bareMs)
    }
  })

  for (let round = 0; round < rounds; round++) {
    // New services have neither tried the sandbox nor searched the folder.
    await using runtime = ManagedRuntime.make(servicesIn(weft.data))
    await runtime.runPromise(Sandbox)
    const before = memoryMb()
    const first = Effect.tap(start, () => Effect.sync(() => figures.memory.push(memoryMb() - before)))
    const { startMs, searchMs } = await runtime.runPromise(Effect.scoped(first))
    figures.first.push(startMs)
    figures.search.push(searchMs)
    figures.again.push((await runtime.runPromise(Effect.scoped(start))).startMs)
    await runtime.runPromise(Effect.scoped(commands))
  }
  report(`${label}, ${preset}: added to the first start of an agent there`, median(figures.first), 'ms', 100)
  report('  until the first prompt may go, while the agent starts', median(figures.search), 'ms')
  report('  to a later start', median(figures.again), 'ms', 100)
  report("  to one of Coder's commands", median(figures.command), 'ms', 30)
  report('  to the memory of a session', Math.max(figures.memory[0]!, median(figures.memory)), 'MB', 30)
}

for (const files of [200, Number(process.env.FILES ?? 100_000)]) {
  await using weft = new Weft({ policy: { rules: [{ effect: 'deny', path: 'secrets/**' }] } })
  Object.assign(process.env, { HOME: weft.home, TERM: 'dumb' })
  const project = Repository.create(weft.project, { 'secrets/db.txt': 'made up' })
  await fillRepository(project, files)
  project.write({ '.env': 'TOKEN=made-up' })
  const worktree = { root: join(weft.data, 'worktrees', 'task'), branch: 'weft/1/task' }
  project.git('worktree', 'add', '--quiet', '-b', worktree.branch, worktree.root)
  execFileSync('sync')

  const label = `${files.toLocaleString('en')} files`
  await measure(weft, label, 'ask', {})
  await measure(weft, `${label} in a worktree`, 'auto', { cwd: worktree.root, worktree })
}
