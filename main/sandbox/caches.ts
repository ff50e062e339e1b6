import { existsSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { statOf } from '../paths.ts'
import type { Variables } from '../processes/index.ts'
import { madeFolder } from './run-folder.ts'
import type { Site } from './site.ts'

/** By the variable that moves a tool's cache: its folder among the project's caches. */
const CACHES = {
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  COREPACK_HOME: 'corepack',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  PRE_COMMIT_HOME: 'pre-commit',
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOCACHE: 'go-build',
  GRADLE_USER_HOME: 'gradle',
  COMPOSER_CACHE_DIR: 'composer',
  BUNDLE_USER_CACHE: 'bundler',
  NUGET_PACKAGES: 'nuget',
  CCACHE_DIR: 'ccache',
}

/** Cargo and Gradle keep their settings in the folder that has their caches. */
function linkSettings(folder: string, home: string, env: Variables): void {
  const cargo = env.CARGO_HOME ?? join(home, '.cargo')
  const gradle = env.GRADLE_USER_HOME ?? join(home, '.gradle')
  const links = [
    ...['config.toml', 'config', 'credentials.toml'].map((name) => [join(cargo, name), join(folder, 'cargo', name)]),
    ...['gradle.properties', 'init.gradle', 'init.d'].map((name) => [join(gradle, name), join(folder, 'gradle', name)]),
  ]
  for (const [target = '', link = ''] of links) {
    if (!existsSync(target) || statOf(link)) continue
    madeFolder(dirname(link))
    symlinkSync(target, link)
  }
}

/** Points package managers at caches in `folder`, so that nothing an agent puts there runs outside the sandbox. */
export function cacheVariables(folder: string, { home, checkout }: Site, env: Variables): Variables {
  linkSettings(folder, home, env)
  const variables = Object.entries(CACHES).map(([name, cache]): [string, string] => [name, join(folder, cache)])
  // npm warns about these, and pnpm before version 11 reads no others.
  const usesPnpm = ['pnpm-lock.yaml', 'pnpm-workspace.yaml'].some((name) => existsSync(join(checkout, name)))
  const pnpm = (usesPnpm ? ['pnpm', 'npm'] : ['pnpm']).flatMap((tool) =>
    ['store', 'cache', 'state'].map((kind): [string, string] => [
      `${tool}_config_${kind}_dir`,
      join(folder, `pnpm-${kind}`),
    ]),
  )
  // Maven splits this at spaces. It reads what the user has already from the tail.
  const maven = `-Dmaven.repo.local=${join(folder, 'maven')} -Dmaven.repo.local.tail=${join(home, '.m2/repository')}`
  return {
    ...Object.fromEntries([...variables, ...pnpm]),
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} ${maven}`.trim(),
    // With a new cache npm ends its output with an advertisement for its next version, which hides the result from `tail`.
    npm_config_update_notifier: 'false',
  }
}

/** Sends programs to the proxy. Loopback is the sandbox's own, so it is reached directly. */
export function proxyVariables(port: number, env: Variables): Variables {
  const both = (name: string, value: string): Variables => ({ [name]: value, [name.toUpperCase()]: value })
  const proxy = `http://127.0.0.1:${port}`
  const java = ['http', 'https']
    .map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`)
    .join(' ')
  return {
    ...both('http_proxy', proxy),
    ...both('https_proxy', proxy),
    ...both('all_proxy', proxy),
    ...both('no_proxy', 'localhost,127.0.0.1,::1'),
    NODE_USE_ENV_PROXY: '1',
    npm_config_proxy: proxy,
    npm_config_https_proxy: proxy,
    YARN_HTTPS_PROXY: proxy,
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} ${java} -Daether.connector.http.useSystemProperties=true`.trim(),
    GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} ${java}`.trim(),
  }
}
