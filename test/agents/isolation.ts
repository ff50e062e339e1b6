// Several agents call home by default, so they run only where loopback is the whole network.
// As a program, this runs its arguments in such a place: node test/agents/isolation.ts node test/agents/acpx.test.ts
import { spawnSync } from 'node:child_process'
import { networkInterfaces } from 'node:os'

export function isIsolated() {
  const addresses = Object.values(networkInterfaces()).flat()
  return process.env.WEFT_ISOLATED === '1' && addresses.every((address) => address?.internal)
}

export function requireIsolation() {
  if (!isIsolated()) throw new Error('Third-party programs run only under test/agents/isolation.ts.')
}

/** Runs a command in a network namespace of its own, and returns its exit status. */
export function runIsolated(command: string[]) {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user']
  const { status, error } = spawnSync(
    'unshare',
    ['--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command],
    {
      stdio: 'inherit',
      env: { ...process.env, WEFT_ISOLATED: '1' },
    },
  )
  if (error) throw new Error('The real agents need Linux, with unshare and ip.', { cause: error })
  return status ?? 1
}

if (import.meta.main) process.exitCode = runIsolated(process.argv.slice(2))
