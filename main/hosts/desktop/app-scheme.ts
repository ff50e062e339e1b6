import { readFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { app, protocol } from 'electron'
import { lookup } from 'mrmime'
import { PAGE_HEADERS } from '../page-headers.ts'

/** `npm run dev` serves the window from Vite instead. */
export const APP_URL = (!app.isPackaged && process.env.WEFT_DEV_URL) || 'weft://app/'

export const isAppUrl = (url: string): boolean => url.startsWith(APP_URL)

/** Must be called before the app is ready. */
export const declareAppScheme = (): void =>
  protocol.registerSchemesAsPrivileged([
    { scheme: 'weft', privileges: { standard: true, secure: true, supportFetchAPI: true, codeCache: true } },
  ])

export function serveAppScheme(folder: string): void {
  protocol.handle('weft', async ({ url }) => {
    // Left encoded and normalised from the root, a path cannot leave the folder.
    const path = posix.normalize(new URL(url).pathname).replace(/^\/$/, 'index.html')
    try {
      const headers = { ...PAGE_HEADERS, 'content-type': lookup(path) ?? 'application/octet-stream' }
      return new Response(await readFile(join(folder, path)), { headers })
    } catch {
      return new Response(null, { status: 404 })
    }
  })
}
