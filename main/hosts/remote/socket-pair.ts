import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { connect, createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Two connected sockets of the operating system, which Node has no call for. */
export async function socketPair(): Promise<[Socket, Socket]> {
  const folder = await mkdtemp(join(tmpdir(), 'weft-'))
  const path = join(process.platform === 'win32' ? '\\\\?\\pipe' : '', folder, 'pair')
  const server = createServer()
  try {
    await once(server.listen(path), 'listening')
    const near = connect(path)
    const [[far]] = await Promise.all([once(server, 'connection'), once(near, 'connect')])
    return [near, far]
  } finally {
    server.close()
    await rm(folder, { recursive: true, force: true })
  }
}
