import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { statOf } from '../paths.ts'
import type { Variables } from '../processes/index.ts'
import { type Address, addressOf } from '../processes/sandbox/index.ts'
import { smallText } from '../policy/index.ts'
import type { Site } from './site.ts'

interface Ecosystem {
  /** The names of the files that show a project to use it. */
  readonly manifests: RegExp
  readonly hosts: readonly string[]
  /** The variables, and the files in the project and the home, that can name another registry. */
  readonly variables?: RegExp
  readonly files?: readonly string[]
}

const ECOSYSTEMS: readonly Ecosystem[] = [
  {
    manifests: /^(package\.json|deno\.jsonc?)$/,
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'jsr.io', 'npm.jsr.io'],
    variables: /^(p?npm_config|yarn|bun_config|corepack)_.*registry/i,
    files: ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml'],
  },
  {
    manifests: /^(pyproject\.toml|requirements.*\.txt|setup\.py|Pipfile)$/,
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    variables: /^(PIP|UV)_.*INDEX/,
    files: ['requirements.txt', 'uv.toml', 'Pipfile', '.config/pip/pip.conf', '.pip/pip.conf', '.config/uv/uv.toml'],
  },
  {
    manifests: /^Cargo\.toml$/,
    hosts: ['index.crates.io', 'static.crates.io'],
    variables: /^CARGO_REGISTRIES_.*_INDEX$/,
    files: ['.cargo/config.toml', '.cargo/config'],
  },
  { manifests: /^go\.(mod|work)$/, hosts: ['proxy.golang.org', 'sum.golang.org'], variables: /^GOPROXY$/ },
  {
    manifests: /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
    hosts: ['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'services.gradle.org'],
    files: ['.m2/settings.xml', '.mvn/settings.xml'],
  },
  { manifests: /^Gemfile$/, hosts: ['rubygems.org', 'index.rubygems.org'], files: ['Gemfile'] },
  { manifests: /^composer\.json$/, hosts: ['repo.packagist.org'] },
  { manifests: /\.(sln|slnx|csproj|fsproj)$/, hosts: ['api.nuget.org'] },
]

const ANY_URL = /https?:\/\/[^\s"'<>,|\\]+/g
const NAMED_URL =
  /(?:url|registry|registryServer|index|endpoint|source)["']?\s*[:=>\s]\s*["']?(?:sparse\+)?(https?:\/\/[^\s"'<>,|\\]+)/gi

export const addressesIn = (text: string): Address[] =>
  (text.match(ANY_URL) ?? []).flatMap((url) => addressOf(url) ?? [])

/** The addresses that a settings file gives for something to connect to, as opposed to those in its comments. */
export const configuredIn = (text = ''): Address[] =>
  [...text.replace(/^\s*(#|;|\/\/ ).*|<!--[^]*?-->/gm, '').matchAll(NAMED_URL)].flatMap(
    ([, url = '']) => addressOf(url) ?? [],
  )

export const secure = (host: string): Address => ({ host, port: 443 })

export const isAmong = (addresses: readonly Address[], { host, port }: Address): boolean =>
  addresses.some(
    (each) =>
      each.port === port && (each.host.startsWith('*.') ? host.endsWith(each.host.slice(1)) : each.host === host),
  )

/** As a rule writes it. */
export const hostText = ({ host, port }: Address): string =>
  `${host.includes(':') ? `[${host}]` : host}${port === 80 || port === 443 ? '' : `:${port}`}`

/** The names in a folder and in those just below it, where a repository of several parts keeps its manifests. */
function namesNear(folder: string): string[] {
  const list = (path: string): string[] => {
    try {
      return readdirSync(path)
    } catch {
      return []
    }
  }
  const names = list(folder)
  return names.concat(names.slice(0, 50).flatMap((name) => (name.includes('.') ? [] : list(join(folder, name)))))
}

/**
 * The package registries that the user's own checkout is set up for. Where the agent works in that checkout, a file
 * that changed after `since` does not count: the agent could have named any host in it.
 */
export function registriesOf({ project, checkout, home, branch }: Site, env: Variables, since: number): Address[] {
  const folders = [...new Set([project, checkout])]
  const names = folders.flatMap(namesNear)
  const isTrusted = (path: string): boolean => branch !== undefined || (statOf(path)?.ctimeMs ?? 0) <= since
  return ECOSYSTEMS.flatMap(({ manifests, hosts, variables, files = [] }) => {
    const inProject = folders.flatMap((folder) => files.map((name) => join(folder, name))).filter(isTrusted)
    return [
      ...(names.some((name) => manifests.test(name)) ? hosts.map(secure) : []),
      ...Object.entries(env).flatMap(([name, value]) => (variables?.test(name) ? addressesIn(value) : [])),
      ...[...inProject, ...files.map((name) => join(home, name))].flatMap((path) => configuredIn(smallText(path))),
    ]
  })
}
