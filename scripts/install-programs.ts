import { execSync } from 'node:child_process'
import which from 'which'

/** What the tests run on Linux, with the Debian package of each. */
const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', curl: 'curl', ps: 'procps', '/usr/sbin/sshd': 'openssh-server' }

const has = (program: string): boolean => which.sync(program, { nothrow: true }) !== null
const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (has(program) ? [] : name))

if (process.platform === 'linux' && missing.length > 0) {
  if (!has('apt-get')) throw new Error(`The tests need ${missing.join(', ')}. Install them, and run this again.`)
  // A server that is installed for the tests must not start listening on the network.
  const quiet = missing.includes('openssh-server') ? 'mkdir -p /etc/ssh && touch /etc/ssh/sshd_not_to_be_run && ' : ''
  const install = `${quiet}apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -y -q ${missing.join(' ')}`
  execSync(`${process.getuid?.() === 0 ? '' : 'sudo '}sh -c '${install}'`, { stdio: 'inherit' })
}
