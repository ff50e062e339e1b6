// What checkpoints add to a turn in large repositories, beside `git status` in the same run.
import { randomBytes } from 'node:crypto'
import { appendFileSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { FileFinder, Workspace } from '../../main/workspace/index.ts'
import { Bench, lines, type Session } from '../integration/workspace/open-workspace.ts'
import { fillRepository, pathOf } from './large-repository.ts'
import { elapsedMs, median, report, seed } from './measure.ts'

const ROUNDS = Number(process.env.ROUNDS ?? 9)

for (const files of (process.env.FILES ?? '10000,100000').split(',').map(Number)) {
  await using bench = new Bench()
  const { project } = bench
  await fillRepository(project, files)
  const status = () => elapsedMs(() => project.git('status', '--porcelain'))

  let edits = 0
  function edit(count: number) {
    for (let left = count; left > 0; left--)
      project.write({ [pathOf((seed + ++edits * 7919) % files)]: lines(40, { 9: `${edits}` }) })
  }

  async function turn(session: Session, byUser: number, byAgent: number) {
    const workspace = await bench.run(Workspace)
    edit(byUser)
    const before = await elapsedMs(() => bench.run(workspace.beforeTurn(session, { item: edits, text: 'Go' })))
    edit(byAgent)
    const after = await elapsedMs(async () => {
      const changes = await bench.run(workspace.afterTurn(session))
      if (changes.files.length !== byAgent) throw new Error(`Expected ${byAgent} changes: ${JSON.stringify(changes)}`)
    })
    return { before, after, status: await status() }
  }

  async function measure(name: string, limit: number, round: () => ReturnType<typeof turn>) {
    const rounds: Awaited<ReturnType<typeof turn>>[] = []
    for (let left = ROUNDS; left > 0; left--) rounds.push(await round())
    const typical = (figure: keyof (typeof rounds)[0]) => median(rounds.map((each) => each[figure]))
    report(`${name}, ${files} files`, typical('before'), 'ms')
    report('  against git status', typical('before') / typical('status'), 'x', limit)
    report('  reading the changes after the turn', typical('after'), 'ms')
  }

  await measure("Checkpoint of a project's first prompt", 4, async () => {
    const only = await bench.session()
    const times = await turn(only, 0, 1)
    await bench.delete(only)
    return times
  })
  const session = await bench.session()
  await turn(session, 0, 0)
  await measure('Checkpoint of a later prompt', 1.5, () => turn(session, 0, 5))
  await measure('The same after an edit by the user', 1.5, () => turn(session, 1, 5))
  await measure('The same after another session was deleted', 4, async () => {
    await bench.delete(await bench.session())
    return turn(session, 0, 1)
  })

  const find = (query: string) =>
    elapsedMs(() => bench.run(FileFinder.use((finder) => finder.find(project.root, query))))
  report('File lookup, first keystroke', await find('f'), 'ms')
  report(
    'File lookup, later keystrokes',
    median([await find('fi'), await find('m7file'), await find('file-1999')]),
    'ms',
  )
}

{
  await using bench = new Bench({ 'a.txt': 'a' })
  const session = await bench.session()
  const size = 20 * 2 ** 20
  bench.project.write({
    'data.txt': randomBytes(size * 0.75)
      .toString('base64')
      .replace(/.{80}/g, '$&\n'),
  })
  for (let turn = 0; turn < 30; turn++)
    await bench.turn(session, () => appendFileSync(bench.project.path('data.txt'), `line ${turn}\n`))
  await bench.restart()
  const stored = readdirSync(join(bench.weft.data, 'checkpoints'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0)
  report('Checkpoints of a 20 MB file that gains a line in each of 30 turns', stored / size, 'x', 2)
}
