import { resolve } from 'node:path'
import type { Refusal } from '../../common/sandbox.ts'
import { accessTo, type Address, type Boundary, listeningPorts } from '../processes/sandbox/index.ts'
import { hostText } from './hosts.ts'
import { realPath, type Site } from './site.ts'

/** A failure is explained at the end of the output. */
const TAIL = 20_000
const MAX_LINES = 40

const NOT_READ =
  /permission denied|not permitted|access (is )?denied|EACCES|EPERM|resource busy|EBUSY|not found|no such file|ENOENT/i
const NOT_WRITTEN = process.platform === 'darwin' ? /not permitted|EPERM/i : /read-only file system|EROFS/i
/** What git says of each tracked file in a hidden folder, before it goes on as usual. */
const GIT_PASSING_BY = /^[^:]+: (Permission denied|Operation not permitted)$|^warning: could not open directory/
const BY_PROXY = /Weft's sandbox|\b403\b|tunnel|proxy|fetch failed/i
const NOT_CONNECTED = /ECONNREFUSED|connection refused|(couldn't|could not|failed to|can't) connect/i
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?:["')]*,? port |:)(\d+)/gi

export interface Circumstances {
  readonly site: Pick<Site, 'cwd' | 'home'>
  readonly boundary: Boundary
  /** The paths that a rule could open or that one denies. */
  readonly hidden: readonly string[]
  /** What the proxy has refused, the latest last. */
  readonly refused: readonly Address[]
}

function pathsIn(line: string, { cwd, home }: Circumstances['site']): string[] {
  const quoted = [...line.matchAll(/['"`‘]([^'"`‘’]+)['"`’]/g)].map(([, text = '']) => text)
  // The first word is the program that complains. The last of the others is nearest to the complaint.
  const parts = line.split(': ').slice(1, -1).reverse()
  const words = line.split(/[\s'"`‘’:,()]+/).filter((word) => /[./]/.test(word))
  return [...quoted.reverse(), ...parts, ...words.reverse()]
    .filter((text) => text.length < 1000 && !text.includes('\0'))
    .map((text) =>
      realPath(
        resolve(
          cwd,
          text.replace(/^~(?=\/)/, () => home),
        ),
      ),
    )
}

function fileRefusal(line: string, { site, boundary, hidden }: Circumstances): Refusal | undefined {
  const paths = pathsIn(line, site)
  const isHidden = (path: string): boolean =>
    accessTo(path, boundary) === 'hidden' && hidden.some((each) => path === each || path.startsWith(`${each}/`))
  const unread = paths.find(isHidden)
  if (unread) return { type: 'read', path: unread }
  const unwritten = NOT_WRITTEN.test(line) && paths.find((path) => accessTo(path, boundary) !== 'write')
  return unwritten ? { type: 'write', path: unwritten } : undefined
}

function hostRefusal(output: string, { boundary, refused }: Circumstances): Refusal | undefined {
  const named = refused.findLast(({ host }) => output.includes(host))
  const address = named ?? (BY_PROXY.test(output) ? refused.at(-1) : undefined)
  if (address) return { type: 'host', host: hostText(address) }
  if (!boundary.network?.holder || !NOT_CONNECTED.test(output)) return undefined
  // A port on which nothing listens outside either is no refusal.
  const [outside, inside] = [listeningPorts('self'), listeningPorts(boundary.network.holder)]
  const ports = [...output.matchAll(LOOPBACK_PORT)].map(([, port]) => Number(port))
  const port = ports.find((each) => outside.has(each) && !inside.has(each))
  return port === undefined ? undefined : { type: 'host', host: `127.0.0.1:${port}` }
}

/** Finds an error in a command's output that names something which the boundary does keep from it. */
export function refusalIn(output: string, circumstances: Circumstances): Refusal | undefined {
  const tail = output.slice(-TAIL)
  const complaints = tail
    .split('\n')
    .filter((line) => (NOT_READ.test(line) || NOT_WRITTEN.test(line)) && !GIT_PASSING_BY.test(line))
  for (const line of complaints.slice(-MAX_LINES)) {
    const refusal = fileRefusal(line.slice(0, 2000), circumstances)
    if (refusal) return refusal
  }
  return hostRefusal(tail, circumstances)
}
