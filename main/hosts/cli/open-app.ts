import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

type Found = { readonly command: readonly [string, ...string[]] } | { readonly obstacle: string }

/** Chromium aborts at once when it cannot make its sandbox, as on Ubuntu 24.04 without an AppArmor profile. */
const ABORTS = new Set(['SIGTRAP', 'SIGABRT', 'SIGILL'])
const MISSING_LIBRARY = 127
const START_MS = 10_000

function electronPackage(): string | undefined {
  try {
    return createRequire(import.meta.filename).resolve('electron')
  } catch {
    return undefined
  }
}

/** The command that opens the desktop app, or why it cannot open here. */
async function findDesktop(): Promise<Found> {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    return { obstacle: 'There is no display' }
  if (process.versions.electron) return { command: [process.execPath] }
  const module = electronPackage()
  if (!module) return { obstacle: 'Electron is not available' }
  // On first use the package downloads its binary, and tells of that on stdout. Its path therefore takes another pipe.
  const script = 'try { fs.writeSync(3, require(process.argv[1])) } catch ({ message }) { console.error(message) }'
  const finder = spawn(process.execPath, ['--eval', script, module], { stdio: ['ignore', 2, 2, 'pipe'] })
  const program = await text(finder.stdio[3] as NodeJS.ReadableStream)
  if (!existsSync(program)) return { obstacle: 'Electron could not be downloaded' }
  return { command: [program, join(import.meta.dirname, '../..')] }
}

/** Gives the app's exit status, or why it did not open. */
async function runDesktop(args: readonly string[]): Promise<number | string> {
  const found = await findDesktop()
  if ('obstacle' in found) return found.obstacle
  const [program, ...before] = found.command
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env
  // Chromium refuses to start its sandbox as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const app = spawn(program, [...before, ...flags, ...args], { env, stdio: 'inherit' })
  const pass = (signal: NodeJS.Signals): boolean => app.kill(signal)
  process.on('SIGINT', pass).on('SIGTERM', pass)
  const startedAt = Date.now()
  const [status, signal] = await once(app, 'exit')
  process.off('SIGINT', pass).off('SIGTERM', pass)
  const neverOpened = (ABORTS.has(signal) || status === MISSING_LIBRARY) && Date.now() - startedAt < START_MS
  return neverOpened ? 'The desktop app cannot start on this system' : (status ?? 1)
}

/** Opens the desktop app. Where that cannot run, `serve` prints an address for the browser. */
export async function openDesktop(args: readonly string[], serve: () => Promise<number>): Promise<number> {
  const outcome = await runDesktop(args)
  if (typeof outcome === 'number') return outcome
  console.error(`${outcome}, so Weft runs in your browser instead. Open this address:`)
  return serve()
}

export const openApp = (folder: string | undefined): Promise<number> =>
  openDesktop(folder ? [folder] : [], async () =>
    (await import('../browser/index.ts')).serve(Number(process.env.WEFT_DEV_PORT ?? 0), folder),
  )
