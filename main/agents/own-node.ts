import { existsSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import which from 'which'
import type { Variables } from '../processes/index.ts'
import { Installation } from '../storage/installation.ts'

/** The start of a command line, and the variables that it needs. */
export interface Starter {
  readonly command: string
  readonly args: readonly string[]
  readonly env: Variables
}

export const isScript = (file: string): boolean => /\.[cm]?js$/.test(file)

/** Runs a script on the Node that Weft runs on, since the user's may be missing or too old. */
export const onOwnNode = (script: string): Starter =>
  process.versions.electron
    ? {
        command: process.execPath,
        args: ['--require', Installation.defaultValue().nodeMode, script],
        env: { ELECTRON_RUN_AS_NODE: '1' },
      }
    : { command: process.execPath, args: [script], env: {} }

/** The user's npm if it can run. Otherwise the first that is found: theirs, the desktop app's, or that of Weft's Node. */
export function findNpm(env: Variables): Starter | undefined {
  const find = (name: string): string | null => which.sync(name, { path: env.PATH ?? env.Path, nothrow: true })
  const theirs = find('npm')
  if (theirs && find('node')) return { command: theirs, args: [], env: {} }
  const beside = dirname(process.execPath)
  const folders = [
    Installation.defaultValue().npm,
    join(beside, '../lib/node_modules/npm'),
    join(beside, 'node_modules/npm'),
  ]
  const scripts = [
    ...(theirs ? [realpathSync(theirs)] : []),
    ...folders.map((folder) => join(folder, 'bin/npm-cli.js')),
  ]
  const script = scripts.find((file) => isScript(file) && existsSync(file))
  return script === undefined ? undefined : onOwnNode(script)
}
