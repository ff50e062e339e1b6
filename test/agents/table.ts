import { Cause, Effect, Exit } from 'effect'
import { resolveProfile } from '../../main/kit/index.ts'
import { checks } from './checks.ts'
import { type RealAgent, versions } from './install.ts'
import { labFor } from './lab.ts'

const FAILED = 'FAILED'
const chosen = Object.entries(checks).filter(([name]) => name.includes(process.env.CHECK ?? ''))

async function rowFor(agent: RealAgent) {
  const cells = [resolveProfile({ agent }).name, versions[agent]]
  for (const [name, check] of chosen) {
    const exit = await Effect.runPromiseExit(
      labFor(agent).pipe(Effect.flatMap(check), Effect.timeout('4 minutes'), Effect.scoped),
    )
    cells.push(Exit.isSuccess(exit) ? (exit.value ?? 'yes') : FAILED)
    console.error(`${agent}, ${name}: ${Exit.isSuccess(exit) ? cells.at(-1) : Cause.pretty(exit.cause)}`)
  }
  return cells
}

/** Puts each agent through the same checks and prints the table of docs/agents.md. Gives whether all passed. */
export async function printTable(agents: readonly RealAgent[]) {
  const head = ['Agent', 'Version', ...chosen.map(([name]) => name)]
  const rows = [head, head.map(() => '---')]
  for (const agent of agents) rows.push(await rowFor(agent))
  console.log(rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'))
  return !rows.flat().includes(FAILED)
}
