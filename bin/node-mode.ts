// Loaded ahead of another program's script when the desktop app stands in for Node. The variable that makes it do so
// must reach the copies of itself that the script starts, and nothing else: it would turn any Electron app into Node.
import childProcess, { type SpawnOptions } from 'node:child_process'
import { syncBuiltinESMExports } from 'node:module'

delete process.env.ELECTRON_RUN_AS_NODE

for (const name of ['spawn', 'spawnSync'] as const) {
  const original = childProcess[name] as (command: string, args: string[], options?: SpawnOptions) => unknown
  const inNodeMode: typeof original = (command, args, options) =>
    command === process.execPath && Array.isArray(args)
      ? original(command, ['--require', __filename, ...args], {
          ...options,
          env: { ...(options?.env ?? process.env), ELECTRON_RUN_AS_NODE: '1' },
        })
      : original(command, args, options)
  Object.assign(childProcess, { [name]: inNodeMode })
}
syncBuiltinESMExports()
