import { once } from 'node:events'
import { chmodSync, rmSync } from 'node:fs'
import type { IncomingMessage } from 'node:http'
import { createServer, type IncomingHttpHeaders, type ServerHttp2Session, type ServerHttp2Stream } from 'node:http2'
import { connect } from 'node:net'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { Effect } from 'effect'
import manifest from '../../../package.json' with { type: 'json' }
import { isFolder } from '../../paths.ts'
import { dataFolderPath, expandHome } from '../../storage/data-folder.ts'
import { withFileLock } from '../../storage/file-lock.ts'
import { serveWindows, type Windows } from '../browser/windows.ts'
import { SETTINGS, SOCKET_NAME, splice, STOPPED, WINDOW_BYTES } from './protocol.ts'

/** Long enough for a Weft that was just stopped to end its agents. */
const PREDECESSOR_MS = 15_000

function answer(stream: ServerHttp2Stream, status: number, text = ''): void {
  stream.respond({ ':status': status })
  stream.end(text)
}

function askForFolder(stream: ServerHttp2Stream, windows: Windows, typed: string): void {
  const folder = resolve(expandHome(typed))
  if (!isFolder(folder)) return answer(stream, 404, `${folder} is not a folder`)
  windows.ask({ folder })
  answer(stream, 200)
}

function route(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, windows: Windows): void {
  const { pathname, searchParams } = new URL(headers[':path'] ?? '/', 'http://weft')
  if (pathname === '/version') return answer(stream, 200, manifest.version)
  if (pathname === '/folder') return askForFolder(stream, windows, searchParams.get('path') ?? '')
  if (pathname === '/window') {
    stream.respond()
    const request = { method: 'GET', headers: { ...Object.fromEntries(searchParams), upgrade: 'websocket' } }
    return windows.socket(request as IncomingMessage, stream, Buffer.alloc(0))
  }
  if (pathname !== '/port') return answer(stream, 404)
  stream.respond()
  splice(stream, connect({ host: 'localhost', port: Number(searchParams.get('number')), allowHalfOpen: true }))
}

function listen(windows: Windows): void {
  const sessions = new Set<ServerHttp2Session>()
  const server = createServer({ settings: SETTINGS })
  server.on('session', (session) => {
    session.setLocalWindowSize(WINDOW_BYTES)
    sessions.add(session.on('close', () => sessions.delete(session)))
  })
  server.on('stream', (stream: ServerHttp2Stream, headers) => {
    stream.on('error', () => stream.destroy())
    if (headers[':path']?.startsWith('/stop')) {
      rmSync(resolve(dataFolderPath(), SOCKET_NAME))
      // The stream stays open, so the caller sees it close once the agents have ended and this process exits.
      stream.respond()
      for (const session of sessions) session.goaway(0, undefined, Buffer.from(STOPPED))
      return void process.kill(process.pid, 'SIGTERM')
    }
    try {
      route(stream, headers, windows)
    } catch (error) {
      stream.destroy(error as Error)
    }
  })
  // A socket's path may have about a hundred bytes, so it is named from its own folder.
  process.chdir(dataFolderPath())
  rmSync(SOCKET_NAME, { force: true })
  server.listen(SOCKET_NAME)
  chmodSync(SOCKET_NAME, 0o600)
  process.chdir(homedir())
  void once(server, 'error').then(([error]) => {
    console.error(`weft: ${String(error)}`)
    process.exit(1)
  })
}

/** The Weft that stays on the far machine and does the work. A data folder has at most one. */
export const reside = (): Promise<number> =>
  Effect.runPromise(
    Effect.promise(() => serveWindows('remote', listen)).pipe(
      withFileLock(resolve(dataFolderPath(), SOCKET_NAME), { patienceMs: PREDECESSOR_MS }),
      Effect.catch(({ message }) =>
        Effect.as(
          Effect.sync(() => console.error(`weft: ${message}`)),
          1,
        ),
      ),
    ),
  )
