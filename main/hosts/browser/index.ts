import { listen, type Routes } from './listen.ts'

/** Serves the app on loopback until a signal ends it. The URL is printed before the services load; early requests wait. */
export async function serve(port: number, folder?: string): Promise<number> {
  const routes = Promise.withResolvers<Routes>()
  try {
    console.log((await listen(port, routes.promise)).href)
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
