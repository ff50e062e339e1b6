import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { ProcessPlan } from '../../processes/index.ts'
import { commandLine } from '../../kit/index.ts'
import { findProgram } from '../program.ts'

/**
 * Wraps a command so that it runs on a terminal of the given size. The system's `script` lends the terminal, which Node
 * cannot open without a native addon.
 */
export function onPseudoTerminal(
  agent: string,
  { purpose, command, args, cwd = '.', env }: ProcessPlan,
  { columns, rows }: { readonly columns: number; readonly rows: number },
): Effect.Effect<ProcessPlan, WeftError> {
  const script = process.platform === 'win32' ? undefined : findProgram('script', env, cwd)
  if (!script)
    return Effect.fail(
      new WeftError({ message: `This login needs a terminal. Run "weft agents login ${agent}" in one.` }),
    )

  const line = `stty cols ${columns} rows ${rows}; exec ${commandLine([command, ...args])}`
  const place = { purpose, cwd, env: { ...env, TERM: 'xterm-256color', SHELL: '/bin/sh' } }
  if (process.platform === 'linux')
    return Effect.succeed({ ...place, command: script, args: ['-qefc', line, '/dev/null'] })
  // BSD's script refuses a socket as its input, and Node's pipes are sockets.
  const piped = 'exec "$0" -q /dev/null /bin/sh -c "$1" < <(exec cat 2>/dev/null)'
  return Effect.succeed({ ...place, command: 'bash', args: ['-c', piped, script, line] })
}
