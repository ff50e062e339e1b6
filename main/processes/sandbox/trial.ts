import { existsSync, readFileSync } from 'node:fs'
import { Effect } from 'effect'
import type { SandboxProblem } from '../../../common/sandbox.ts'
import { runProcess } from '../run.ts'
import { findSystemProgram as find } from './programs.ts'

/** The package that has each program, which is named alike on every distribution below. */
const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', nsenter: 'util-linux' }
const INSTALLERS = {
  'apt-get': 'apt-get install',
  dnf: 'dnf install',
  pacman: 'pacman -S',
  zypper: 'zypper install',
  apk: 'apk add',
}

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns'
const apparmorProfile = (bwrap: string): string =>
  `echo 'abi <abi/4.0>, profile bwrap ${bwrap} flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`

/** A file that every system has and that anyone may read. */
const PROBE = process.platform === 'darwin' ? '/private/etc/shells' : '/etc/passwd'

function missingPrograms(): SandboxProblem | undefined {
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (find(program) ? [] : [name]))
  if (missing.length === 0) return undefined
  const [, install = INSTALLERS['apt-get']] = Object.entries(INSTALLERS).find(([program]) => find(program)) ?? []
  return {
    problem: `${new Intl.ListFormat('en').format(missing)} ${missing.length > 1 ? 'are' : 'is'} not installed.`,
    fix: `sudo ${install} ${missing.join(' ')}`,
  }
}

function namespacesFix(bwrap: string): string {
  const byAppArmor = existsSync(APPARMOR_SWITCH) && readFileSync(APPARMOR_SWITCH, 'utf8').startsWith('1')
  return byAppArmor ? apparmorProfile(bwrap) : 'sudo sysctl -w user.max_user_namespaces=15000'
}

/** Runs a command in a sandbox, and sees that a hidden file cannot be read there. Gives nothing when all is well. */
export const trySandbox = Effect.fnUntraced(function* (): Effect.fn.Return<SandboxProblem | undefined> {
  const onLinux = process.platform === 'linux'
  if (!onLinux && process.platform !== 'darwin')
    return { problem: 'Weft has no sandbox for this system. On Windows, run Weft in WSL 2 to get one.' }
  const missing = onLinux ? missingPrograms() : undefined
  if (missing) return missing

  const failure = yield* runProcess({
    purpose: 'tool',
    name: 'sandbox trial',
    command: '/bin/sh',
    args: ['-c', `if true < ${PROBE}; then echo "It did not hide a file." >&2; else echo hidden; fi`],
    cwd: '/',
    env: {},
    boundary: { otherwise: 'read', grants: [{ path: PROBE, access: 'hidden' }], env: {} },
  }).pipe(
    Effect.map(({ stdout, stderr }) => (stdout.toString() === 'hidden\n' ? undefined : stderr.trim())),
    Effect.catch(({ message }) => Effect.succeed(message)),
  )
  if (failure === undefined) return undefined
  const problem = `The system refuses to start a sandbox. ${failure}`.trim()
  return onLinux ? { problem, fix: namespacesFix(find('bwrap') ?? '/usr/bin/bwrap') } : { problem }
})
