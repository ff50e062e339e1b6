import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

/** The Electron program, or why the desktop app cannot open here. */
function findElectron(): { readonly program: string } | { readonly obstacle: string } {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    return { obstacle: 'There is no display' }
  // The package reports its download on stdout, which is kept for the address of the browser UI.
  const log = console.log
  console.log = console.error
  try {
    const program: string = createRequire(import.meta.url)('electron')
    if (existsSync(program)) return { program }
  } catch {
    // Not installed, or its binary cannot be downloaded.
  } finally {
    console.log = log
  }
  return { obstacle: 'Electron is not available' }
}

/** Opens the desktop app, or serves the same UI where it cannot run. */
export async function openApp(folder: string | undefined): Promise<number> {
  const electron = findElectron()
  if ('obstacle' in electron) {
    console.error(`${electron.obstacle}, so Weft runs in your browser instead. Open this address:`)
    return (await import('../browser/index.ts')).serve(0, folder)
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
