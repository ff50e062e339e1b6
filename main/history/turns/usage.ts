import { Effect } from 'effect'
import type { UsageRow } from '../../../common/usage.ts'
import { Database } from '../../storage/database.ts'
import { recordOldTurns } from './record-turns.ts'

const sums = (column: string, name: string): string => `sum(${column}) AS ${name}, count(${column}) AS ${name}Turns`

const BY_PERIOD = `
  SELECT period.key AS period, project, finished_turns.agent, model, currency, count(*) AS turns,
    ${sums('tokens', 'tokens')}, ${sums('cost', 'cost')}, ${sums('working_ms', 'workingMs')}
  FROM json_each(?) AS period
    CROSS JOIN finished_turns INDEXED BY finished_turns_by_time ON at >= period.value ->> 0 AND at < period.value ->> 1
    CROSS JOIN sessions ON sessions.key = session
  WHERE NOT hidden
  GROUP BY period.key, project, finished_turns.agent, model, currency`

/** What the turns that ended in each period used. It reads those turns' rows and nothing else. */
export const usage = Effect.fnUntraced(function* (periods: readonly (readonly [from: number, to: number])[]) {
  const database = yield* Database
  yield* recordOldTurns(database, 'updated_at >= ?', Math.min(...periods.map(([from]) => from)))
  return yield* database.read((sql) => sql.all<UsageRow>(BY_PERIOD, JSON.stringify(periods)))
})
