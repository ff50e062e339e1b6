import { release } from 'node:os'
import { Effect } from 'effect'
import type { Diagnosis } from '../../../common/doctor.ts'
import { Installation } from '../../storage/installation.ts'
import { diagnose } from '../doctor.ts'
import { type Command, parseArguments, print, printable, printJson, UsageError } from './command.ts'

const NAME_WIDTH = 10

const describe = ({ name, problem, fix }: Diagnosis): string =>
  `${name.padEnd(NAME_WIDTH)}${problem ?? 'ok'}${fix ? `\n${' '.repeat(NAME_WIDTH)}Run: ${fix}` : ''}`

export const command: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals } = yield* parseArguments(args, { json: { type: 'boolean' } })
  if (positionals.length > 0) return yield* new UsageError({ message: 'Use `weft doctor [--json]`.' })
  const diagnoses = yield* diagnose
  const system = `Weft ${(yield* Installation).version}, Node ${process.versions.node}, ${process.platform} ${release()} ${process.arch}`
  yield* values.json ? printJson(diagnoses) : print(printable([system, ...diagnoses.map(describe)].join('\n')))
  return diagnoses.every(({ ok }) => ok) ? 0 : 1
})
