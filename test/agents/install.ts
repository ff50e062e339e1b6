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

/** Installs a package outside the repository, without its scripts, unless it is there. */
function installPackage(folder: string, name: string, version: string) {
  const prefix = join(cache, folder)
  const manifest = join(prefix, 'node_modules', name, 'package.json')
  if (existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version) return
  mkdirSync(prefix, { recursive: true })
  const options = ['--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund']
  execFileSync('npm', ['install', ...options, `${name}@${version}`], { stdio: ['ignore', 2, 2] })
}

export const acpx = join(cache, 'acpx', 'node_modules', '.bin', 'acpx')
export const installAcpx = () => installPackage('acpx', 'acpx', '0.19.1')

export const pnpm = join(cache, 'pnpm', 'node_modules', '.bin')
export const husky = join(cache, 'husky', 'node_modules', 'husky')
export function installToolchains() {
  installPackage('pnpm', 'pnpm', '10.18.0')
  installPackage('husky', 'husky', '9.1.7')
}

export const install = (agent: RealAgent) =>
  installPackage(agent, resolveProfile({ agent }).npm!.package, versions[agent])
