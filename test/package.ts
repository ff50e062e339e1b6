// Installs Weft outside the checkout, as a user would, and uses it. It needs the npm registry, so it is not part of `npm test`.
// The git install takes the last commit.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Client } from './support/client.ts'
import { type SandboxLab, sandboxLab } from './support/sandbox-lab.ts'
import { ROOT, stop, untilOutput } from './support/weft.ts'

const PROGRAM = `
import { Effect } from 'effect'
import { type AcpBridgeConfig, createAgentApp } from 'weft/bridge'
import { type AgentProbe, probeAgent } from 'weft/kit'

const config: AcpBridgeConfig = { agentFactory: () => { throw new Error('No session is opened') } }
const providers = [{ agent: 'tour', command: 'weft', args: ['agent', 'tour'] }]
const env = process.env as Record<string, string>
const probe: AgentProbe = await Effect.runPromise(probeAgent('tour', { cwd: process.cwd(), env, providers }))
console.log(typeof createAgentApp(config).connect, probe.status)

// @ts-expect-error The types are real, not \`any\`.
export const wrong: AcpBridgeConfig = { agentFactory: 1 }
`

function megabytesIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  return Math.round(files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0) / 1e6)
}

async function confinedTurn(lab: SandboxLab) {
  const search = { calls: [{ name: 'grep', args: { pattern: 'exports.total' } }] }
  const { id, results } = await lab.turn(
    ['--agent', 'coder', '--worktree'],
    [`node -e "fs.writeFile(os.homedir() + '/note', '', (error) => console.log(error?.code))"; node build.js`, search],
  )
  assert.match(results[0]!, /^(E[A-Z]+\s*){3}$/)
  assert.match(results[1]!, /price.js:1/)
  assert.deepEqual(lab.leaks(), [])
  return id
}

async function terminal({ weft }: SandboxLab, sessionId: string) {
  const client = await Client.start(weft)
  const watching = { id: 'one', sessionId, viewer: 'test', columns: 80, rows: 24 }
  await client.call('terminal.watch', watching)
  await client.call('terminal.type', { id: 'one', text: 'tty\r' })
  let shown = ''
  await client.call('terminal.watch', watching, ({ text = '' }) => /\/dev\/(pts|tty)/.test((shown += text)))
  client.close()
}

async function check(name: string, source: (folder: string) => string) {
  await using lab = await sandboxLab()
  const { weft } = lab
  const cwd = join(weft.scratch, 'program')
  mkdirSync(cwd)
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }')
  writeFileSync(join(cwd, 'program.ts'), PROGRAM)
  const install = (what: string) => execFileSync('npm', ['install', '--no-audit', what], { cwd, stdio: 'inherit' })
  install(source(weft.scratch))
  const sizes = ['', 'weft', 'effect'].map((name) => megabytesIn(join(cwd, 'node_modules', name)))
  console.log(`${name}: ${sizes[0]} MB installed, of which Weft is ${sizes[1]} and Effect ${sizes[2]}`)
  install('@types/node@24')

  const env = { ...weft.env, PATH: `${join(cwd, 'node_modules/.bin')}:${weft.env.PATH}`, DISPLAY: ':0' }
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd, env, encoding: 'utf8' })
  assert.match(run('weft', 'run', '--agent', 'tour', '--preset', 'full', 'hello'), /The test passed/)

  weft.script = join(cwd, 'node_modules/weft/dist/node/weft.js')
  await terminal(lab, await confinedTurn(lab))

  for (const args of [['serve'], []]) {
    const server = spawn('weft', args, { cwd, env })
    if (args.length === 0) await untilOutput(server.stderr, /Electron is not available/)
    const page = await fetch((await untilOutput(server.stdout, /\n/)).trim())
    assert.match(await page.text(), /<title>Weft/)
    await stop(server)
  }

  const strictly = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node', '--skipLibCheck']
  execFileSync(join(ROOT, 'node_modules/.bin/tsc'), [...strictly, 'program.ts'], { cwd, env, stdio: 'inherit' })
  assert.equal(run('node', 'program.ts'), 'function ready\n')
  console.log(`${name}: passed`)
}

await check('From npm pack', (folder) => {
  const printed = execFileSync('npm', ['pack', '--silent', '--pack-destination', folder], {
    cwd: ROOT,
    encoding: 'utf8',
  })
  return join(folder, printed.trim().split('\n').at(-1)!)
})
await check('From git', () => `git+${pathToFileURL(ROOT).href}`)
