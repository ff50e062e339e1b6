// What a checkpoint adds to a turn in a repository of 20,000 files, beside `git status` in the same run.
import { FileFinder, Workspace } from '../../main/workspace/index.ts'
import { Bench, lines } from '../integration/workspace/open-workspace.ts'
import { elapsedMs, median, report, seed } from './measure.ts'

const FILES = 20_000
const ROUNDS = Number(process.env.ROUNDS ?? 15)
const pathOf = (n: number) => `packages/p${n % 40}/src/m${n % 1000}/file-${n}.ts`

await using bench = new Bench()
const { project } = bench
project.git('config', 'gc.auto', '0')
project.commit({
  '.gitignore': 'node_modules/\n*.log\n',
  ...Object.fromEntries(Array.from({ length: FILES }, (_, n) => [pathOf(n), lines(40, { 1: `// ${seed} ${n}` })])),
})
project.write({ 'node_modules/dependency/index.js': '' })
const session = await bench.session()
const workspace = await bench.run(Workspace)

let edits = 0
function edit(count: number) {
  for (let left = count; left > 0; left--)
    project.write({ [pathOf((seed + ++edits * 7919) % FILES)]: lines(40, { 9: `${edits}` }) })
}

async function turn(byUser: number, byAgent: number, added = 0) {
  edit(byUser)
  const before = await elapsedMs(() => bench.run(workspace.beforeTurn(session, { item: edits, text: 'Go' })))
  edit(byAgent - added)
  for (let n = 0; n < added; n++) project.write({ [`${pathOf(edits + n)}.${edits}.ts`]: lines(40) })
  const after = await elapsedMs(async () => {
    const { files } = await bench.run(workspace.afterTurn(session))
    if (files.length !== byAgent) throw new Error(`${files.length} changes were found, not ${byAgent}`)
  })
  return { before, after, status: await elapsedMs(() => project.git('status', '--porcelain')) }
}

report('First checkpoint, 20,000 files', (await turn(0, 0)).before, 'ms')
for (const [name, byUser, byAgent, added] of [
  ['nothing changed', 0, 0, 0],
  ['1 file changed before it and 5 in it', 1, 5, 0],
  ['1 changed before it, 3 in it, and 2 new', 1, 5, 2],
] as const) {
  const rounds = []
  for (let round = 0; round < ROUNDS; round++) rounds.push(await turn(byUser, byAgent, added))
  const checkpoint = median(rounds.map(({ before }) => before))
  report(`Checkpoint before a turn, ${name}`, checkpoint, 'ms', 200)
  report(
    '  with reading the changes after the turn',
    median(rounds.map(({ before, after }) => before + after)),
    'ms',
    200,
  )
  report('  checkpoint against git status', checkpoint / median(rounds.map(({ status }) => status)), 'x')
}

const find = (query: string) => elapsedMs(() => bench.run(FileFinder.use((finder) => finder.find(project.root, query))))
report('File lookup, first keystroke', await find('f'), 'ms')
report('File lookup, later keystrokes', median([await find('fi'), await find('m7file'), await find('file-1999')]), 'ms')
