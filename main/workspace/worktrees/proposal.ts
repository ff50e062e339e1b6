import { existsSync, readFileSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { isSecretFile } from '../../../common/secret-files.ts'
import type { ProjectSettings } from '../../../common/settings.ts'
import type { FolderInfo } from '../../../common/workspace.ts'
import { projectKey, projectSettings, SettingsFile } from '../../settings/index.ts'
import { withSlashes } from '../disk.ts'
import { branchesOf, ignoredIn } from '../git/repository.ts'
import { fieldsOf, git } from '../git/run.ts'
import { Sites } from '../sites.ts'
import { listed } from '../wording.ts'

/** Lock files with their install and test commands. Of each group, the first that is found counts. */
const TOOLCHAINS: readonly (readonly (readonly [lockFile: string, install: string, test: string])[])[] = [
  [
    ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile', 'pnpm test'],
    ['bun.lock', 'bun install --frozen-lockfile', 'bun run test'],
    ['bun.lockb', 'bun install --frozen-lockfile', 'bun run test'],
    ['yarn.lock', 'yarn install --frozen-lockfile', 'yarn test'],
    ['package-lock.json', 'npm ci', 'npm test'],
    ['npm-shrinkwrap.json', 'npm ci', 'npm test'],
    ['deno.lock', 'deno install --frozen', 'deno test'],
  ],
  [
    ['uv.lock', 'uv sync --frozen', 'uv run pytest'],
    ['poetry.lock', 'poetry install', 'poetry run pytest'],
    ['pdm.lock', 'pdm sync', 'pdm run pytest'],
    ['Pipfile.lock', 'pipenv sync --dev', 'pipenv run pytest'],
  ],
  [['Cargo.lock', 'cargo fetch --locked', 'cargo test']],
  [['go.sum', 'go mod download', 'go test ./...']],
  [['Gemfile.lock', 'bundle install', 'bundle exec rake test']],
  [['composer.lock', 'composer install', 'composer test']],
  [['mix.lock', 'mix deps.get', 'mix test']],
]

const [PYTHON, IN_VENV] = process.platform === 'win32' ? ['python', '.venv\\Scripts\\'] : ['python3', '.venv/bin/']

/** For a project that keeps no lock file. These installs write none either. */
const WITHOUT_LOCK_FILE: (typeof TOOLCHAINS)[number] = [
  ['package.json', 'npm install --no-package-lock', 'npm test'],
  [
    'requirements.txt',
    `${PYTHON} -m venv .venv && ${IN_VENV}pip install -r requirements.txt`,
    `${IN_VENV}python -m pytest`,
  ],
  ['pyproject.toml', `${PYTHON} -m venv .venv && ${IN_VENV}pip install -e . pytest`, `${IN_VENV}python -m pytest`],
  ['Cargo.toml', 'cargo fetch', 'cargo test'],
  ['go.mod', 'go mod download', 'go test ./...'],
  ['Gemfile', 'bundle install', 'bundle exec rake test'],
]

export const isLockFile = (path: string): boolean => TOOLCHAINS.flat().some(([file]) => file === basename(path))

function commandsFor(project: string, root: string): { setup: string; check: string } {
  // In a monorepo the lock file is at the top, and so is the install.
  for (const folder of [project, root]) {
    const found = TOOLCHAINS.flatMap((group) => group.filter(([file]) => existsSync(join(folder, file))).slice(0, 1))
    if (found.length === 0) continue
    const installs = found.map(([file, install]) =>
      // Yarn 2 renamed the option.
      file === 'yarn.lock' && readFileSync(join(folder, file), 'utf8').includes('__metadata:')
        ? 'yarn install --immutable'
        : install,
    )
    const climb = folder === project ? [] : [`cd ${withSlashes(relative(project, folder))}`]
    return { setup: [...climb, ...installs].join(' && '), check: found[0]?.[2] ?? '' }
  }
  const [, setup = '', check = ''] = WITHOUT_LOCK_FILE.find(([file]) => existsSync(join(project, file))) ?? []
  const makefile = join(project, 'Makefile')
  const target = existsSync(makefile) ? /^(test|check):/m.exec(readFileSync(makefile, 'utf8'))?.[1] : undefined
  return { setup, check: check || (target ? `make ${target}` : '') }
}

const isEnvironmentFile = (path: string): boolean => /^(\.env($|\.)|\.dev\.vars$)/.test(basename(path))
const isLocalConfiguration = (path: string): boolean =>
  isEnvironmentFile(path) || isSecretFile(path) || /[.-]local\.\w+$/.test(path)

/** Why a folder has no git features, if it has none. */
export const whyNoGit = (folder: string): Effect.Effect<string | undefined, never, Sites> =>
  Effect.flatMap(Sites, (sites) =>
    Effect.match(sites.inFolder(folder), { onFailure: ({ message }) => message, onSuccess: () => undefined }),
  )

const isSettled = ({ copy, setup }: Partial<ProjectSettings>): boolean => copy !== undefined || setup !== undefined

/** What a worktree of this folder could start from, and what it would need in order to run the project. */
export const inspectFolder = Effect.fnUntraced(
  function* (project: string) {
    const site = yield* (yield* Sites).inFolder(project)
    const saved = projectSettings((yield* (yield* SettingsFile).current).settings, project)
    const [branches, ignored, untracked] = yield* Effect.all(
      [branchesOf(site), ignoredIn(site), git(site, ['ls-files', '-z', '--others', '--exclude-standard'])],
      { concurrency: 3 },
    )
    const found = [...ignored.filter((path) => !path.endsWith('/')), ...fieldsOf(untracked).filter(isSecretFile)]
      .filter(isLocalConfiguration)
      .slice(0, 30)
      .map((path) => withSlashes(relative(project, join(site.root, path))))
    const proposed = commandsFor(project, site.root)
    const info: FolderInfo = {
      branches: branches.slice(0, 200),
      copyable: [...new Set([...(saved.copy ?? []), ...found])],
      settled: isSettled(saved),
      preparation: {
        copy: saved.copy ?? (saved.setup === undefined ? found.filter(isEnvironmentFile) : []),
        setup: saved.setup ?? (saved.copy === undefined ? proposed.setup : ''),
        check: saved.check ?? proposed.check,
      },
    }
    return info
  },
  Effect.catch(({ message }) => Effect.succeed<FolderInfo>({ off: message })),
)

/** Weft runs no set-up that the user has not chosen, so until then it only says what it would propose. */
export const proposalFor = Effect.fnUntraced(function* (project: string) {
  if (isSettled(projectSettings((yield* (yield* SettingsFile).current).settings, project))) return []
  const info = yield* inspectFolder(project)
  if (info.off !== undefined) return []
  const { copy, setup } = info.preparation
  const proposed = { ...(copy.length > 0 && { copy }), ...(setup && { setup }) }
  const needs = listed([...copy, ...(setup ? [setup] : [])])
  const setting = `"projects": ${JSON.stringify({ [project]: proposed })}`
  return needs ? [`The worktrees may need ${needs}. To allow that, add to settings.json: ${setting}`] : []
})

export const rememberPreparation = (
  project: string,
  choices: Partial<ProjectSettings>,
): Effect.Effect<void, WeftError, SettingsFile> =>
  Effect.flatMap(SettingsFile, (file) =>
    file.update((settings) =>
      Object.entries(choices)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => ({ path: ['projects', projectKey(settings, project), name], value })),
    ),
  )
