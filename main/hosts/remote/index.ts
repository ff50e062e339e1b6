import { once } from 'node:events'
import { parseArgs } from 'node:util'
import { printable } from '../cli/command.ts'
import { openDesktop } from '../cli/open-app.ts'
import { wrongUsage } from '../cli/usage.ts'
import { relay, stopResident } from './far-end.ts'
import { openGateway } from './gateway.ts'
import { RemoteLink } from './link.ts'
import { endOf, sshWeft } from './ssh.ts'

async function stopOn(host: string): Promise<number> {
  const ssh = sshWeft(host, 'remote --stop')
  ssh.stdout.on('data', (said: Buffer) => process.stdout.write(printable(said.toString())))
  const reason = await endOf(ssh, host)
  if (ssh.exitCode !== 0) throw new Error(reason)
  return 0
}

async function serveInBrowser(host: string, folder: string | undefined): Promise<number> {
  const link = new RemoteLink(host)
  const ended = once(link.closed, 'abort')
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => link.close())
  try {
    console.log(await openGateway(link, folder))
    await ended
    return 0
  } finally {
    link.close()
  }
}

/** `--relay` and `--resident` are for the far machine, where `ssh` and the relay run them. */
const OPTIONS = { stop: { type: 'boolean' }, relay: { type: 'string' }, resident: { type: 'boolean' } } as const

async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true })
  const [host, folder, extra] = positionals
  if (values.relay) return relay(values.relay)
  if (values.resident) return (await import('./resident.ts')).reside()
  if (values.stop) return host ? stopOn(host) : stopResident()
  if (!host || extra) return wrongUsage('weft remote takes a host, as you name it to ssh, and perhaps a folder there')
  const words = [`--remote-host=${host}`, ...(folder ? [`--remote-folder=${folder}`] : [])]
  return openDesktop(words, () => serveInBrowser(host, folder))
}

export const remote = (args: string[]): Promise<number> =>
  run(args).catch(({ code, message }: NodeJS.ErrnoException) => {
    if (code?.startsWith('ERR_PARSE_ARGS')) return wrongUsage(message)
    console.error(printable(`weft: ${message}`))
    return 1
  })
