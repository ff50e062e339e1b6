// Writes the snapshot of the ACP registry from which the unverified agents are listed.
//   npm run registry [-- ADDRESS [FILE]]
import { execSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { win32 } from 'node:path'
import type { Listing } from '../main/kit/profiles/unverified.ts'

interface Launch {
  readonly args?: string[]
  readonly env?: Record<string, string>
}
interface Entry {
  readonly id: string
  readonly name: string
  readonly distribution: Partial<Record<'npx' | 'uvx', Launch & { package: string }>> & {
    readonly binary?: Record<string, Launch & { cmd: string }>
  }
}

const [
  source = 'https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json',
  file = 'main/kit/profiles/acp-registry.json',
] = process.argv.slice(2)

/** The registry leaves it to npx to pick the program: the only one, or the one with the package's name. */
function programIn(npm: string): string | undefined {
  if (!/^[\w@][\w@/.-]*$/.test(npm)) return undefined
  const programs = Object.keys(JSON.parse(execSync(`npm view --json ${npm} bin`, { encoding: 'utf8' }) || '{}'))
  return programs.find((name) => name === npm.split('/').at(-1)) ?? programs[0]
}

function launchOf({ npx, binary = {}, uvx }: Entry['distribution']): Omit<Listing, 'id' | 'name'> | undefined {
  const npm = npx?.package.replace(/(?<=.)@.*/, '')
  const command = npm && programIn(npm)
  if (command) return { command, args: npx?.args ?? [], env: npx?.env, npm }
  const native = binary['linux-x86_64'] ?? Object.values(binary)[0]
  if (native) return { command: win32.basename(native.cmd, '.exe'), args: native.args ?? [], env: native.env }
  return uvx && { command: 'uvx', args: [uvx.package, ...(uvx.args ?? [])], env: uvx.env }
}

const response = await fetch(source)
if (!response.ok) throw new Error(`${source} answered ${response.status}`)
const agents = ((await response.json()) as { agents: Entry[] }).agents.flatMap(({ id, name, distribution }) => {
  const launch = launchOf(distribution)
  return launch ? [{ id, name, ...launch }] : []
})
writeFileSync(file, `${JSON.stringify({ source, license: 'Apache-2.0', agents }, null, 2)}\n`)
console.log(`${agents.length} agents are in ${file}`)
