import { execFile } from 'node:child_process'
import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'

const SCRIPT = `new (require('node:sqlite').DatabaseSync)(process.argv[1], { timeout: 2000 }).exec('VACUUM')`

/** Rewrites a large database in a process of its own, which blocks nothing here and can be ended at any moment. */
export const vacuumElsewhere = (file: string): Effect.Effect<void, WeftError> =>
  Effect.callback((resume, signal) => {
    const options = { signal, env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, windowsHide: true }
    execFile(process.execPath, ['--input-type=commonjs', '-e', SCRIPT, file], options, (error, _, detail) =>
      resume(error ? Effect.fail(new WeftError({ message: `${file} could not be compacted.`, detail })) : Effect.void),
    )
  })
