import { type Behaviours, useEnvironment } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { askText, confirm, toast } from '../ui/index.ts'
import { askLink, remoteHost } from './link.ts'

async function connect(): Promise<void> {
  const host = await askText({ title: 'Connect to a host', label: 'Host, as you name it to ssh', action: 'Connect' })
  if (!host) return
  await call('host.connect', { host })
  toast(`Connecting to ${host}. It opens in a window of its own.`)
}

async function stop(): Promise<void> {
  const agreed = await confirm({
    title: `Stop Weft on ${remoteHost}?`,
    message: 'Its agents stop, and its sessions are kept. To leave them working, close this window instead.',
    action: 'Stop Weft',
    danger: true,
  })
  if (agreed) await askLink('stop')
}

export const remoteCommands = {
  'host.connect': { run: connect, enabled: () => useEnvironment.getState().host?.kind === 'desktop' },
  'host.stop': { run: stop, enabled: () => remoteHost !== undefined },
} satisfies Partial<Behaviours>
