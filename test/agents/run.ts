// Installs the real agents and puts each through the same checks on the mock model, then prints the table.
//   npm run test:agents [-- AGENT...]     CHECK=text runs only the checks so named; TRAFFIC=1 prints the wire
import { Cause, Effect, Exit } from 'effect'
import { resolveProfile } from '../../main/kit/index.ts'
import { checks } from './checks.ts'
import { install, type RealAgent, versions } from './install.ts'
import { isIsolated, runIsolated } from './isolation.ts'
import { labFor } from './lab.ts'

const named = process.argv.slice(2)
const unknown = named.find((name) => !Object.hasOwn(versions, name))
if (unknown) throw new Error(`Unknown agent "${unknown}". Choose from ${Object.keys(versions).join(', ')}.`)
const agents = (named.length > 0 ? named : Object.keys(versions)) as RealAgent[]
const chosen = Object.entries(checks).filter(([name]) => name.includes(process.env.CHECK ?? ''))

async function rowFor(agent: RealAgent) {
  const cells = [resolveProfile({ agent }).name, versions[agent]]
  for (const [name, check] of chosen) {
    const exit = await Effect.runPromiseExit(
      labFor(agent).pipe(Effect.flatMap(check), Effect.timeout('4 minutes'), Effect.scoped),
    )
    cells.push(Exit.isSuccess(exit) ? (exit.value ?? 'yes') : 'FAILED')
    console.error(`${agent}, ${name}: ${Exit.isSuccess(exit) ? cells.at(-1) : Cause.pretty(exit.cause)}`)
    if (Exit.isFailure(exit)) process.exitCode = 1
  }
  return cells
}

if (isIsolated()) {
  const head = ['Agent', 'Version', ...chosen.map(([name]) => name)]
  const rows = [head, head.map(() => '---')]
  for (const agent of agents) rows.push(await rowFor(agent))
  console.log(rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'))
} else {
  agents.forEach(install)
  process.exitCode = runIsolated([process.execPath, import.meta.filename, ...agents])
}
