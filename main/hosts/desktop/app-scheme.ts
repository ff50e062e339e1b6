import { join, posix } from 'node:path'
import { pathToFileURL } from 'node:url'
import { app, net, protocol } from 'electron'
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
    const path = posix.normalize(new URL(url).pathname)
    try {
      const file = await net.fetch(pathToFileURL(join(folder, path === '/' ? 'index.html' : path)).href)
      return new Response(file.body, {
        headers: { ...PAGE_HEADERS, 'content-type': file.headers.get('content-type') ?? '' },
      })
    } catch {
      return new Response(null, { status: 404 })
    }
  })
}
