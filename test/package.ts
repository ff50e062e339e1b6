// Installs Weft outside the checkout, as a user would, and uses it. It needs the npm registry, so it is not part of `npm test`.
// The git install takes the last commit.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT, stop, untilOutput, Weft } from './support/weft.ts'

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

async function check(name: string, source: (folder: string) => string) {
  await using weft = new Weft()
  const cwd = join(weft.scratch, 'program')
  mkdirSync(cwd)
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }')
  writeFileSync(join(cwd, 'program.ts'), PROGRAM)
  execFileSync('npm', ['install', source(weft.scratch), '@types/node@24'], { cwd, stdio: 'inherit' })

  const env = { ...weft.env, PATH: `${join(cwd, 'node_modules/.bin')}:${weft.env.PATH}`, DISPLAY: ':0' }
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd, env, encoding: 'utf8' })
  assert.match(run('weft', 'run', '--agent', 'tour', '--preset', 'full', 'hello'), /The test passed/)

  const onPty = `require('./node_modules/weft/dist/node/node-pty').spawn('tty').onData(console.log)`
  assert.match(run('node', '--input-type=commonjs', '--eval', onPty), /^\/dev\//)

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
