import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import manifest from '../../../package.json' with { type: 'json' }
import type { Command } from './command.ts'
import { USAGE, wrongUsage } from './usage.ts'

// Each command loads only its own code.
const COMMANDS = new Map<string, () => Promise<{ command: Command }>>([
  ['run', () => import('./run/index.ts')],
  ['tasks', () => import('./tasks.ts')],
  ['land', () => import('./land.ts')],
  ['agents', () => import('./agents.ts')],
  ['blame', () => import('./blame.ts')],
  ['history', () => import('./history.ts')],
  ['doctor', () => import('./doctor.ts')],
  ['policy', () => import('./policy.ts')],
])

function show(text: string): number {
  console.log(text)
  return 0
}

async function serve(args: string[]): Promise<number> {
  let port: string
  try {
    port = parseArgs({ args, options: { port: { type: 'string', default: '0' } } }).values.port
  } catch (error) {
    return wrongUsage((error as Error).message)
  }
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    return wrongUsage(`--port takes a number from 0 to 65535, not "${port}"`)
  return (await import('../browser/index.ts')).serve(Number(port))
}

/** Runs the command line and gives its exit status. */
export async function main([name, ...args]: string[]): Promise<number> {
  const options = [name, ...(args.includes('--') ? args.slice(0, args.indexOf('--')) : args)]
  if (options.includes('--help') || options.includes('-h') || name === 'help') return show(USAGE)
  if (name === '--version') return show(manifest.version)
  if (name === 'serve') return serve(args)
  if (name === 'remote') return (await import('../remote/index.ts')).remote(args)
  if (name === 'agent') return wrongUsage(`weft agent takes an id, not ${args[0]}. To list the agents, use weft agents`)
  const load = COMMANDS.get(name ?? '')
  if (load) {
    const [{ runProgram }, { command }] = await Promise.all([import('./program.ts'), load()])
    return runProgram(command(args))
  }
  if (name !== undefined && !statSync(name, { throwIfNoEntry: false })?.isDirectory())
    return wrongUsage(
      name.startsWith('-') ? `Name a command before ${name}` : `"${name}" is neither a command nor a folder`,
    )
  if (args.length > 0) return wrongUsage(`A folder takes no further argument, but got "${args[0]}"`)
  return (await import('./open-app.ts')).openApp(name && resolve(name))
}
