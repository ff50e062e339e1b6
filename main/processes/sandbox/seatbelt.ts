// The package's own manager is a singleton with one proxy for all, so its profile writer is called directly.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
import { commandLine } from '../system/command-line.ts'
import type { Access, Boundary } from './boundary.ts'
import { accessTo, isWithin } from './boundary.ts'

const DEVICES = ['/dev/null', '/dev/zero', '/dev/tty', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper']

/** Seatbelt cannot show one path in place of another, so a stand-in grants nothing and `scratch` is `read`. */
export function seatbelt(boundary: Boundary): string[] {
  const { otherwise, network, env } = boundary
  const grants = boundary.grants.filter(({ access, standIn }) => access === 'hidden' || !standIn)
  const paths = (...wanted: Access[]): string[] =>
    grants.filter(({ access }) => wanted.includes(access)).map(({ path }) => path)
  const writable = paths('write')
  // A denial beats every permission, so a folder that holds something writable cannot be denied as a whole.
  const frozen = paths('hidden', 'read', 'scratch').filter((path) => !writable.some((each) => isWithin(path, each)))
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
      allowOnly: [],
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
  return ['/bin/sh', '-c', `exec ${line} weft "$@"`, 'weft']
}
