import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { resolveProfile } from '../../main/kit/index.ts'

/** The versions that the profiles were last checked against. */
export const versions = {
  claude: '0.117.1',
  codex: '2.14.1',
  gemini: '0.72.0',
  qwen: '0.24.4',
  opencode: '1.19.5',
  copilot: '1.0.102',
}
export type RealAgent = keyof typeof versions

const cache = process.env.WEFT_TEST_AGENTS ?? join(homedir(), '.cache', 'weft-test-agents')

export function programOf(agent: RealAgent) {
  const modules = join(cache, agent, 'node_modules')
  // Without its install script, OpenCode's own `bin` is a stub.
  if (agent === 'opencode') return join(modules, `opencode-linux-${process.arch}`, 'bin', 'opencode')
  return join(modules, '.bin', resolveProfile({ agent }).command)
}

/** Installs the agent outside the repository, without running its scripts, unless it is there already. */
export function install(agent: RealAgent) {
  const name = resolveProfile({ agent }).npm!.package
  const prefix = join(cache, agent)
  const manifest = join(prefix, 'node_modules', name, 'package.json')
  if (existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === versions[agent]) return
  mkdirSync(prefix, { recursive: true })
  const options = ['--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund']
  execFileSync('npm', ['install', ...options, `${name}@${versions[agent]}`], { stdio: ['ignore', 2, 2] })
}
