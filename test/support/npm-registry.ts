import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { profiles } from '../../main/kit/index.ts'
import { type Flags, scriptedAgent } from './scripted-agent.ts'
import type { Weft } from './weft.ts'

/** A registry on loopback, set as this Weft's user's own, in which a known agent's package holds the scripted agent. */
export async function serveAgentPackage(weft: Weft, agent: string, flags: Flags = {}) {
  const { command, npm } = profiles.find((profile) => profile.agent === agent)!
  const [main, ...args] = scriptedAgent(flags).args
  const manifest = {
    name: npm!.package,
    version: '1.0.0',
    bin: { [command]: 'agent.mjs' },
    scripts: { postinstall: 'touch ~/script-ran' },
  }
  const folder = join(weft.scratch, 'package')
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest))
  const program = `process.argv.splice(2, 0, ...${JSON.stringify(args)})\nawait import(${JSON.stringify(main)})`
  writeFileSync(join(folder, 'agent.mjs'), `#!/usr/bin/env node\n${program}\n`, { mode: 0o755 })
  const archive = execFileSync('tar', ['-czf', '-', 'package'], { cwd: weft.scratch })

  const state: { broken?: boolean; hold?: Promise<unknown> } = {}
  const server = createServer((request, response) => {
    if (state.broken) return void response.writeHead(404).end('{}')
    if (request.url!.endsWith('.tgz')) return void Promise.resolve(state.hold).then(() => response.end(archive))
    const versions = { '1.0.0': { ...manifest, hasInstallScript: true, dist: { tarball: `${url}/agent-1.0.0.tgz` } } }
    response.end(JSON.stringify({ name: manifest.name, 'dist-tags': { latest: '1.0.0' }, versions }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  weft.env.npm_config_registry = url
  weft.env.npm_config_globalconfig = join(weft.home, 'no-global-npmrc')
  return { state, [Symbol.dispose]: () => server.close().closeAllConnections() }
}
