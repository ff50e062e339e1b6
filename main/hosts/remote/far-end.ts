import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, openSync, readFileSync } from 'node:fs'
import { connect as speak } from 'node:http2'
import { connect, type Socket } from 'node:net'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import manifest from '../../../package.json' with { type: 'json' }
import { dataFolderPath } from '../../storage/data-folder.ts'
import { GREETING, SOCKET_NAME } from './protocol.ts'

const LOOK_EVERY_MS = 40

async function reachResident(): Promise<Socket | undefined> {
  mkdirSync(join(dataFolderPath(), 'logs'), { recursive: true, mode: 0o700 })
  const cwd = process.cwd()
  process.chdir(dataFolderPath())
  const socket = connect(SOCKET_NAME)
  process.chdir(cwd)
  return once(socket, 'connect').then(
    () => socket,
    () => undefined,
  )
}

/** It gets a session of its own, so the end of this login does not reach it. */
async function startResident(): Promise<Socket> {
  const log = join(dataFolderPath(), 'logs/remote.log')
  const resident = spawn(process.execPath, [join(import.meta.dirname, 'weft.js'), 'remote', '--resident'], {
    cwd: homedir(),
    env: { ...process.env, WEFT_HOME: dataFolderPath() },
    detached: true,
    stdio: ['ignore', 'ignore', openSync(log, 'w', 0o600)],
  })
  for (;;) {
    await pause(LOOK_EVERY_MS)
    const socket = await reachResident()
    if (socket) return socket
    if (resident.exitCode !== null || resident.signalCode !== null) {
      throw new Error(`Weft did not start.\n${readFileSync(log, 'utf8').trim()}`)
    }
  }
}

/** What `ssh` runs: joins its input and output to the Weft that stays on this machine, started if need be. */
export async function relay(version: string): Promise<number> {
  const socket = version === manifest.version ? ((await reachResident()) ?? (await startResident())) : undefined
  process.stdout.write(`\n${GREETING}${manifest.version}\n`)
  if (!socket) return 1
  process.stdout.on('error', () => socket.destroy())
  process.stdin.pipe(socket).pipe(process.stdout)
  await once(socket, 'close').catch(() => {})
  return 0
}

export async function stopResident(): Promise<number> {
  const socket = await reachResident()
  if (socket) {
    const session = speak('http://weft', { createConnection: () => socket }).on('error', () => {})
    session
      .request({ ':path': '/stop', ':method': 'POST' })
      .on('error', () => {})
      .resume()
    await once(socket, 'close').catch(() => {})
  }
  console.log(socket ? 'Weft has stopped.' : 'No Weft that `weft remote` started is running.')
  return 0
}
