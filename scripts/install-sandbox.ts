import { execSync } from 'node:child_process'
import which from 'which'

const has = (program: string): boolean => which.sync(program, { nothrow: true }) !== null

if (process.platform === 'linux' && !(has('bwrap') && has('socat') && has('curl'))) {
  if (!has('apt-get')) throw new Error('The tests need bubblewrap, socat and curl. Install them, and run this again.')
  const sudo = process.getuid?.() === 0 ? '' : 'sudo '
  execSync(`${sudo}apt-get update -q && ${sudo}apt-get install -y -q bubblewrap socat curl`, { stdio: 'inherit' })
}
