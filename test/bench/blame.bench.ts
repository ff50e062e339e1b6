// Blame of one file of 2,000 lines, which many of a project's 10,000 sessions have edited.
import { join } from 'node:path'
import { hashesOf } from '../../main/blame/align.ts'
import { blameFile } from '../../main/blame/index.ts'
import { saveTurn } from '../../main/blame/rows.ts'
import { Database } from '../../main/storage/database.ts'
import { BlamedProject } from '../integration/blame/blamed-project.ts'
import { elapsedMs, medians, report, seed } from './measure.ts'

const SESSIONS = Number(process.env.SESSIONS ?? 10_000)
const AUTHORS = Number(process.env.AUTHORS ?? 200)
const LINES = 2000

const lineOf = (n: number, by: string) => (n % 10 === 9 ? '}' : `  const value${n} = compute('${by}', ${n})`)
const lines = Array.from({ length: LINES }, (_, n) => lineOf(n, 'user'))
const text = () => `${lines.join('\n')}\n`

await using bench = new BlamedProject({ 'big.ts': text() })
const file = join(bench.project.root, 'big.ts')

// The file's authors run real turns.
for (let author = 0; author < AUTHORS; author++) {
  const start = ((seed + author) * 7919) % (LINES - 10)
  for (let n = start; n < start + 10; n++) lines[n] = lineOf(n, `agent ${author}`)
  await bench.writes(await bench.session(), { 'big.ts': text() })
}
const catchingUp = await elapsedMs(() => bench.run(blameFile(file)))
report('Recording a turn, once', catchingUp / AUTHORS, 'ms')

// The other sessions get the rows that a turn in another file leaves. Each shares one line with the file.
const database = await bench.run(Database)
for (let other = AUTHORS; other < SESSIONS; other++) {
  const { id } = await bench.session()
  const written = hashesOf([lineOf(0, 'user'), ...Array.from({ length: 200 }, (_, n) => lineOf(n, `other ${other}`))])
  const stretches = [{ start: 0, count: 16, item: 1, certain: true }]
  await bench.run(
    database.transaction((sql) => {
      const { lastInsertRowid: turn } = sql.run(
        `INSERT INTO checkpoints (session_id, origin, root, kind, item, label, started_at, ended_at, "before", "after")
         SELECT ?, origin, root, kind, item, label, 0, 0, "before", "after" FROM checkpoints LIMIT 1`,
        id,
      )
      sql.run('INSERT INTO written_backlog VALUES (?)', turn)
      saveTurn(sql, turn, [
        { path: `src/file${other % 2000}.ts`, lines: written, stretches, samples: [...written.subarray(0, 16)] },
      ])
    }),
  )
}

const named = (await bench.blame('big.ts')).filter(Boolean).length
const expected = lines.filter((line) => line.includes('agent')).length
if (named !== expected) throw new Error(`Blame named ${named} lines of ${expected}.`)
const { blame } = await medians(9, { blame: () => elapsedMs(() => bench.run(blameFile(file))) })
report(`Blame of ${LINES} lines by ${AUTHORS} sessions, among ${SESSIONS}`, blame, 'ms', 200)
