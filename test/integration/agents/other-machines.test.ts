import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import which from 'which'
import { profiles } from '../../../main/kit/index.ts'
import { unverifiedBeside } from '../../../main/kit/profiles/unverified.ts'
import { serveAgentPackage } from '../../support/npm-registry.ts'
import { ROOT, Weft } from '../../support/weft.ts'

test.concurrent('with no node on the PATH, an adapter is installed and completes a turn', async () => {
  await using weft = new Weft()
  using _registry = await serveAgentPackage(weft, 'claude')
  const programs = join(weft.scratch, 'bin')
  mkdirSync(programs)
  for (const name of ['npm', 'sh', 'git', 'env', 'bwrap', 'socat']) {
    const found = which.sync(name, { nothrow: true })
    if (found) symlinkSync(found, join(programs, name))
  }
  writeFileSync(join(programs, 'claude'), '#!/bin/sh\n', { mode: 0o755 })
  weft.env.PATH = programs

  const listed = JSON.parse((await weft.cli(['agents', '--json'])).stdout)
  expect(listed.filter((agent: any) => agent.lacksAdapter).map((agent: any) => agent.id)).toEqual(['claude'])
  expect(await weft.cli(['agents', 'install', 'claude'])).toMatchObject({ status: 0 })
  expect((await weft.run('--agent', 'claude', 'hello')).answer).toContain('You said: hello')
})

test('Node mode reaches the copies of itself that an adapter starts, and none of its commands', () => {
  const script = `
    import { spawnSync } from 'node:child_process'
    const seenBy = (command, ...args) => spawnSync(command, args, { encoding: 'utf8' }).stdout
    console.log(JSON.stringify([seenBy('env'), seenBy(process.execPath, '-p', 'process.execArgv[0]')]))`
  const args = ['--require', join(ROOT, 'dist/preload/node-mode.cjs'), '--input-type=module', '--eval', script]
  const env = { PATH: process.env.PATH, ELECTRON_RUN_AS_NODE: '1' }
  const [command, copy] = JSON.parse(execFileSync(process.execPath, args, { env, encoding: 'utf8' }))
  expect(command).toContain('PATH=')
  expect(command).not.toContain('ELECTRON_RUN_AS_NODE')
  expect(copy).toBe('--require\n')
})

test.concurrent("the registry's agents are listed under Weft's ids, over the overlay and beside the verified ones", async () => {
  await using weft = new Weft()
  using _registry = await serveAgentPackage(weft, 'auggie')
  const agents = [
    {
      id: 'auggie',
      name: 'Auggie CLI',
      distribution: { npx: { package: '@augmentcode/auggie@1.0.0', args: ['--new'], env: { QUIET: '1' } } },
    },
    {
      id: 'factory-droid',
      name: 'Droid',
      distribution: { binary: { 'windows-x86_64': { cmd: 'bin\\droid.exe', args: ['acp'] } } },
    },
    { id: 'snake', name: 'Snake', distribution: { uvx: { package: 'snake-acp==2', args: ['serve'] } } },
    { id: 'codex-acp', name: 'Codex', distribution: { binary: { 'linux-x86_64': { cmd: './codex-acp' } } } },
  ]
  await using server = createServer((_, response) => response.end(JSON.stringify({ agents })))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const [address, file] = [
    `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    join(weft.scratch, 'snapshot.json'),
  ]
  const env = { ...weft.env, PATH: process.env.PATH }
  await promisify(execFile)(process.execPath, [join(ROOT, 'scripts/acp-registry.ts'), address, file], {
    env,
    cwd: weft.home,
  })

  const verified = profiles.filter((profile) => profile.verified)
  const listed = unverifiedBeside(verified, JSON.parse(readFileSync(file, 'utf8')).agents)
  const byId = Object.fromEntries(listed.map((profile) => [profile.agent, profile]))
  expect(byId).toMatchObject({
    auggie: { command: 'auggie', args: ['--new'], npm: { package: '@augmentcode/auggie' }, env: ['AUGMENT_*'] },
    droid: { command: 'droid', args: ['acp'] },
    snake: { command: 'uvx', args: ['snake-acp==2', 'serve'], verified: false },
    kiro: { command: 'kiro-cli' },
  })
  expect(byId.auggie.launchOptions({ rules: [], cwd: '/', env: {}, dir: '/' }).env).toEqual({ QUIET: '1' })
  expect(Object.keys(byId).filter((id) => id.startsWith('codex'))).toEqual([])
})
