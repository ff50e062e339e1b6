import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'

/** The Electron program, or why the desktop app cannot open here. */
function findElectron(): { readonly program: string } | { readonly obstacle: string } {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    return { obstacle: 'There is no display' }
  // On first use the package downloads its binary and reports that on stdout, so it is asked in another process.
  const cwd = import.meta.dirname
  const { stdout } = spawnSync(process.execPath, ['--print', "require('electron')"], { cwd, encoding: 'utf8' })
  const program = stdout.trim().split('\n').at(-1) ?? ''
  if (existsSync(program)) return { program }
  return { obstacle: 'Electron is not available' }
}

/** Opens the desktop app, or serves the same UI where it cannot run. */
export async function openApp(folder: string | undefined): Promise<number> {
  const electron = findElectron()
  if ('obstacle' in electron) {
    console.error(`${electron.obstacle}, so Weft runs in your browser instead. Open this address:`)
    return (await import('../browser/index.ts')).serve(Number(process.env.WEFT_DEV_PORT ?? 0), folder)
  }
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env
  // Chromium refuses to start its sandbox as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const app = spawn(electron.program, [join(import.meta.dirname, '../..'), ...flags, ...(folder ? [folder] : [])], {
    env,
    stdio: 'inherit',
  })
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => app.kill(signal))
  const [status] = await once(app, 'exit')
  return status ?? 1
}
