import type { LinkAnswer } from '../../common/link.ts'
import { attempt } from '../ui/index.ts'

/** The SSH host that this window is on, if it is on another machine. */
export const remoteHost = new URLSearchParams(location.search).get('host') ?? undefined

const LOOPBACK = /^(localhost|.+\.localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/

/** Talks to the local end of the link, which also answers while the far Weft cannot. */
export async function askLink(query = ''): Promise<LinkAnswer> {
  const response = await fetch(`/link${location.search}&${query}`, { method: 'POST' })
  return (await response.json()) as LinkAnswer
}

const isOverThere = (url: URL): boolean =>
  remoteHost !== undefined &&
  /^https?:$/.test(url.protocol) &&
  LOOPBACK.test(url.hostname) &&
  url.host !== location.host

/** Opens an address in the browser. A server on the far machine's loopback is reached through the link. */
export async function openAddress(address: string): Promise<void> {
  const url = new URL(address)
  if (isOverThere(url)) {
    const { port } = await askLink(`forward=${url.port || (url.protocol === 'https:' ? 443 : 80)}`)
    url.host = `${url.hostname.endsWith('localhost') ? url.hostname : '127.0.0.1'}:${port}`
  }
  open(url, '_blank', 'noopener,noreferrer')
}

export function forwardLinks(): void {
  if (remoteHost === undefined) return
  for (const type of ['click', 'auxclick'] as const) {
    addEventListener(type, (event) => {
      const href = event.target instanceof Element ? event.target.closest('a')?.href : undefined
      if (!href || event.button > 1 || event.defaultPrevented || !isOverThere(new URL(href))) return
      event.preventDefault()
      attempt(() => openAddress(href))
    })
  }
}
