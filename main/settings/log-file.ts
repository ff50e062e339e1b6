import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { Effect, Layer, Logger } from 'effect'
import { DataFolder } from '../storage/data-folder.ts'
import { Secrets } from './secrets.ts'

const MAX_BYTES = 2 * 2 ** 20

function append(file: string, line: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true })
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(file, `${file}.old`)
    appendFileSync(file, `${line}\n`, { mode: 0o600 })
  } catch {
    console.error(line)
  }
}

/** Sends Effect's log to `logs/weft.log`, with keys blanked. Its default is stdout, which is for results. */
export const LogFile = Layer.unwrap(
  Effect.gen(function* () {
    const file = (yield* DataFolder).path('logs', 'weft.log')
    const { redactor } = yield* Secrets
    return Logger.layer([Logger.map(Logger.formatLogFmt, (line) => append(file, redactor.text(line)))])
  }),
)
