import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Socket } from 'node:net'
import { setTimeout as pause } from 'node:timers/promises'
import manifest from '../../../package.json' with { type: 'json' }
import { GREETING } from './protocol.ts'
import { socketPair } from './socket-pair.ts'

/** `ssh` ends after 15 seconds of silence, as when the laptop has slept. */
const OPTIONS = ['ServerAliveInterval=5', 'ServerAliveCountMax=3', 'RemoteCommand=none'].flatMap((each) => ['-o', each])
const STATUS = { usage: 2, notFound: 127, ssh: 255 }
/** What an interactive shell always says when it has no terminal. */
const NO_TERMINAL = /^.*(terminal process group|job control).*\n/gm
const KEPT_OUTPUT = 4000
/** A shared connection of the user's keeps the pipe open after `ssh` itself has ended. */
const LAST_WORDS_MS = 200

/** A command from `ssh` gets no login shell, whose files are what puts most people's Node on the PATH. */
const weftCommand = (args: string): string =>
  `sh -c 'command -v weft >/dev/null && exec weft ${args}; exec "$SHELL" -lic "exec weft ${args}"'`

/** Runs `weft` on a host with the user's own `ssh`, which asks its questions on the terminal. */
export const sshWeft = (host: string, args: string): ChildProcessWithoutNullStreams =>
  spawn('ssh', ['-T', ...OPTIONS, '--', host, weftCommand(args)], { windowsHide: true })

const install = (host: string): string =>
  `Install Weft ${manifest.version} there, so that \`weft --version\` works after \`ssh ${host}\`.`

/** Waits for `ssh` to end, and says why it did. */
export async function endOf(ssh: ChildProcessWithoutNullStreams, host: string): Promise<string> {
  let said = ''
  ssh.stderr.setEncoding('utf8').on('data', (text: string) => (said = (said + text).slice(-KEPT_OUTPUT)))
  ssh.stdin.on('error', () => {})
  try {
    const [status] = await once(ssh, 'exit')
    if (!ssh.stderr.closed) await Promise.race([once(ssh.stderr, 'close'), pause(LAST_WORDS_MS)])
    if (status === STATUS.notFound) return `Weft is not installed on ${host}. ${install(host)}`
    if (status === STATUS.usage) return `The Weft on ${host} is too old to be reached. ${install(host)}`
    const cause = said.replaceAll('\r', '').replace(NO_TERMINAL, '').trim() || 'The connection closed.'
    return status === STATUS.ssh ? `ssh could not reach ${host}:\n${cause}` : `${host}: ${cause}`
  } catch (error) {
    return `ssh did not start (${(error as NodeJS.ErrnoException).code}). Install OpenSSH's client.`
  }
}

function greetingOf({ stdout }: ChildProcessWithoutNullStreams): Promise<string> {
  return new Promise((resolve) => {
    let seen = ''
    stdout.on('data', function read(chunk: Buffer) {
      seen = seen.slice(-KEPT_OUTPUT) + chunk.toString('latin1')
      const [, version, rest = ''] = new RegExp(`\\n${GREETING}(\\S+)\\n([^]*)`).exec(seen) ?? []
      if (version === undefined) return
      stdout.off('data', read).pause().unshift(Buffer.from(rest, 'latin1'))
      resolve(version)
    })
  })
}

export interface Tunnel {
  readonly stream: Socket
  /** Why it ended. */
  readonly ended: Promise<string>
}

/** A stream to the Weft on `host`. It fails with ssh's own words, or with what to do about that Weft. */
export async function openTunnel(host: string, signal: AbortSignal): Promise<Tunnel> {
  const ssh = sshWeft(host, `remote --relay ${manifest.version}`)
  const end = (): boolean => ssh.kill()
  signal.addEventListener('abort', end)
  const ended = endOf(ssh, host).finally(() => signal.removeEventListener('abort', end))
  const version = await Promise.race([greetingOf(ssh), ended.then((reason) => Promise.reject(new Error(reason)))])
  if (version !== manifest.version)
    throw new Error(`${host} has Weft ${version}, and this is ${manifest.version}. ${install(host)}`)
  // On a stream that is no real socket, Node's HTTP/2 fails an assertion when the link dies during a write.
  const [stream, inner] = await socketPair()
  ssh.stdout.on('error', end).pipe(inner).on('error', end).on('close', end).pipe(ssh.stdin)
  void ended.then(() => inner.destroy())
  return { stream, ended }
}
