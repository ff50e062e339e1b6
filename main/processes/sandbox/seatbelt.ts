import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
// The package's own manager is a singleton with one proxy for all, so its profile writer is called directly.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
import { isWithin } from '../../paths.ts'
import { commandLine } from '../system/command-line.ts'
import { type Access, accessTo, type Boundary } from './boundary.ts'

const DEVICES = ['/dev/null', '/dev/zero', '/dev/tty', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper']

/** The `mktemp` of macOS pays no heed to TMPDIR, and a script goes on with an empty path when it fails. */
const madeByMktemp = (): string[] => ['tmp.*', 'tmp.*/**'].map((glob) => join(realpathSync(tmpdir()), glob))

/** All that is now in a folder, apart from the writable paths and the way to them. */
export function around(path: string, writable: readonly string[]): string[] {
  if (!writable.some((each) => isWithin(path, each))) return [path]
  if (writable.includes(path) || !existsSync(path)) return []
  return readdirSync(path).flatMap((name) => around(join(path, name), writable))
}

/** Seatbelt cannot show one path in place of another, so a stand-in grants nothing and `scratch` is `read`. */
export function seatbelt(boundary: Boundary): string[] {
  const { otherwise, network, env } = boundary
  const grants = boundary.grants.filter(({ access, standIn }) => access === 'hidden' || !standIn)
  const paths = (...wanted: Access[]): string[] =>
    grants.filter(({ access }) => wanted.includes(access)).map(({ path }) => path)
  const writable = paths('write')
  // A denial beats every permission, so a folder that holds something writable cannot be denied as a whole.
  const frozen = paths('hidden', 'read', 'scratch').flatMap((path) =>
    otherwise === 'write' || !writable.some((each) => isWithin(path, each)) ? around(path, writable) : [],
  )
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)

  const line = wrapCommandWithSandboxMacOS({
    command: `exec ${commandLine(['/usr/bin/env', ...variables])} "$@"`,
    commandId: 'weft',
    binShell: '/bin/sh',
    readConfig: {
      denyOnly: [],
      literalDenyOnly: paths('hidden'),
      literalAllowWithinDeny: paths('read', 'write', 'scratch').filter((path) => accessTo(path, boundary) !== 'hidden'),
    },
    writeConfig: {
      allowOnly: network ? madeByMktemp() : [],
      literalAllowOnly: otherwise === 'write' ? ['/'] : [...DEVICES, ...writable],
      denyWithinAllow: [],
      literalDenyWithinAllow: frozen,
      // This leaves out the package's guards for files in Weft's own working folder.
      allowByDefault: true,
    },
    // To hide and no more, the profile starts from what any program may do.
    allowByDefault: otherwise === 'write',
    needsNetworkRestriction: network !== undefined,
    allowLocalBinding: true,
    allowUnixSockets: writable,
    allowPty: true,
    // Programs written in Go check certificates through this service.
    enableWeakerNetworkIsolation: true,
    allowAppleEvents: otherwise === 'write',
    allowMachLookup: otherwise === 'write' ? ['*'] : ['com.apple.FSEvents', 'com.apple.sysmond'],
  })
  // This `env` runs outside the sandbox, and a project's PATH can have folders in it that an agent writes to.
  return ['/bin/sh', '-c', `exec ${line.replace(/^env /, '/usr/bin/env ')} weft "$@"`, 'weft']
}
