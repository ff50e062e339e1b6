// Installs the real agents and runs all that needs them, on the mock model and with no network.
//   npm run test:agents               the table of every agent, then this folder's tests and specs
//   npm run test:agents -- AGENT...   only their rows. CHECK=text picks columns by name; TRAFFIC=1 prints the wire
import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { install, installAcpx, installToolchains, type RealAgent, versions } from './install.ts'
import { isIsolated, runIsolated } from './isolation.ts'
import { printTable } from './table.ts'

const named = process.argv.slice(2)
const unknown = named.find((name) => !Object.hasOwn(versions, name))
if (unknown) throw new Error(`Unknown agent "${unknown}". Choose from ${Object.keys(versions).join(', ')}.`)
const agents = (named.length > 0 ? named : Object.keys(versions)) as RealAgent[]
const everything = named.length === 0 && !process.env.CHECK

const node = (...args: string[]) => spawnSync(process.execPath, args, { stdio: 'inherit' }).status === 0

if (isIsolated()) {
  const passed = [await printTable(agents)]
  if (everything) {
    passed.push(
      node('--test', '--test-concurrency=1', 'test/agents/*.test.ts'),
      node(createRequire(import.meta.url).resolve('@playwright/test/cli'), 'test', '--project=agents'),
    )
  }
  process.exitCode = passed.every(Boolean) ? 0 : 1
} else {
  agents.forEach(install)
  if (everything) {
    installAcpx()
    installToolchains()
    node('scripts/install-programs.ts')
    node('scripts/install-browser.ts')
  }
  process.exitCode = runIsolated([process.execPath, import.meta.filename, ...named])
}
