import { join } from 'node:path'
import { Option, Schema } from 'effect'
import type { Rule } from '../../common/rules.ts'
import { Disk } from './files/disk.ts'

const LOOKING_AROUND = [
  ...'cd ls pwd cat head tail nl wc grep rg find sort uniq cut tr diff stat which echo printf test ['.split(' '),
  ...'-n -nE -ne'.split(' ').map((option) => `sed ${option}`),
  'command -v',
  'exit',
]
const GIT_READS = [
  ...'status diff log show blame grep ls-files merge-base rev-parse'.split(' '),
  ...'status diff log show'.split(' ').map((name) => `--no-pager ${name}`),
]
const EXACT = [
  'true',
  ':',
  'set -e',
  'set -o pipefail',
  'set -euo pipefail',
  'git remote -v',
  'git stash list',
  ...['', ' -a', ' -r', ' -vv', ' --show-current'].map((option) => `git branch${option}`),
]
const CHECK_SCRIPT = /^(test|lint|check|typecheck|type-check)(:(?!.*(fix|write|update|deploy|publish))[\w:-]+)?$/
const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' }
const MAX_FOLDERS = 200

/** The checks of other kinds of project, by the file that marks them. */
const CHECKS: Readonly<Record<string, readonly string[]>> = {
  'Cargo.toml': ['cargo test', 'cargo check', 'cargo clippy'],
  'go.mod': ['go test', 'go vet'],
  'pyproject.toml': ['pytest', 'python -m pytest', 'python3 -m pytest', 'ruff check', 'mypy'],
  'pytest.ini': ['pytest', 'python -m pytest', 'python3 -m pytest'],
  'uv.lock': ['uv run pytest', 'uv run ruff check'],
  'pom.xml': ['mvn test'],
  gradlew: ['./gradlew test', './gradlew check'],
  '.rspec': ['bundle exec rspec'],
}

const decodeManifest = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ scripts: Schema.Record(Schema.String, Schema.Unknown) })),
)

/** The project, its folders, and the packages of a monorepo. */
function foldersOf(project: string, disk: Disk): string[] {
  const inside = (folder: string): string[] =>
    disk
      .list(folder)
      .filter((name) => !name.startsWith('.') && name !== 'node_modules')
      .slice(0, MAX_FOLDERS)
      .map((name) => join(folder, name))
      .filter((path) => disk.entry(path) === 'folder')
  return [project, ...inside(project), ...inside(join(project, 'packages')), ...inside(join(project, 'apps'))]
}

function checksIn(folder: string, project: string, disk: Disk): string[] {
  const has = (name: string, where = folder): boolean => disk.entry(join(where, name)) === 'file'
  const textOf = (name: string): string => (has(name) ? disk.text(join(folder, name)) : '')
  const manager = Object.entries(LOCK_FILES).find(([file]) => has(file) || has(file, project))?.[1] ?? 'npm'
  const scripts = Object.keys(Option.getOrUndefined(decodeManifest(textOf('package.json')))?.scripts ?? {})
  return [
    ...scripts
      .filter((name) => CHECK_SCRIPT.test(name))
      .flatMap((name) => [
        ...(name === 'test' || manager !== 'npm' ? [`${manager} ${name}`] : []),
        `${manager} run ${name}`,
      ]),
    ...Object.entries(CHECKS).flatMap(([file, commands]) => (has(file) ? commands : [])),
    ...(textOf('Makefile').match(/^(test|lint|check)(?=:)/gm) ?? []).map((target) => `make ${target}`),
  ]
}

/** Rules for looking around, reading git, and the project's own tests and lint. */
export function starterRules(project: string): Rule[] {
  const disk = new Disk()
  const checks = foldersOf(project, disk).flatMap((folder) => checksIn(folder, project, disk))
  const open = [...LOOKING_AROUND, ...GIT_READS.map((name) => `git ${name}`)].map((command) => `${command} *`)
  // More words after `make test` would be other targets.
  const own = checks.map((command) => (command.startsWith('make ') ? command : `${command} *`))
  return [...new Set([...open, ...EXACT, ...own])].map((command) => ({ effect: 'allow', command, project }))
}
