import { homedir } from 'node:os'
import { crc32 } from 'node:zlib'
import { listen, type Routes } from './listen.ts'

/** A browser keeps a draft that it could not store under the page's port, so a restart should get the same one. */
const usualPort = (): number => 20_000 + (crc32(process.env.WEFT_HOME || homedir()) % 10_000)

/** Serves the app on loopback until a signal ends it. The URL is printed before the services load; early requests wait. */
export async function serve(port: number, folder?: string): Promise<number> {
  const routes = Promise.withResolvers<Routes>()
  try {
    const on = (wanted: number): Promise<URL> => listen(wanted, routes.promise)
    console.log((await (port === 0 ? on(usualPort()).catch(() => on(0)) : on(port))).href)
  } catch (error) {
    console.error(
      `weft: port ${port} cannot be used (${(error as NodeJS.ErrnoException).code}). Choose another with --port.`,
    )
    return 1
  }
  const [{ serveWindows }, { pageFiles }] = await Promise.all([import('./windows.ts'), import('./page-files.ts')])
  return serveWindows('browser', ({ socket, ask }) => {
    if (folder) ask({ folder })
    routes.resolve({ file: pageFiles(), socket })
  })
}
