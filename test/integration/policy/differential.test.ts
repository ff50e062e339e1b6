import { spawnSync } from 'node:child_process'
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import which from 'which'
import type { Rule } from '../../../common/rules.ts'
import { allow, scratchProject } from '../../unit/policy/scratch-project.ts'
import { notOnWindows } from '../../support/systems.ts'

const LINES = Number(process.env.POLICY_LINES ?? 700)
const SEED = Number(process.env.POLICY_SEED ?? 5)

const { effect, root, project } = scratchProject({ 'docs/link': '-> ../src', vault: '-> secrets', 'notes.txt': '' })
const rules: Rule[] = [
  ...allow('look *', 'vcs status *', 'exact a', 'echo *', 'cd *', 'env *', 'sh *', 'test *'),
  { effect: 'allow', kind: 'edit', path: 'docs/**' },
  { effect: 'deny', path: 'secrets/**' },
]

/** What the rules allow, said again without the engine. */
const mayRun = ([program, ...args]: string[]) =>
  program === 'look' || (program === 'vcs' && args[0] === 'status') || (program === 'exact' && args.join(' ') === 'a')

const oneOf = (...choices: (string | fc.Arbitrary<string>)[]) =>
  fc.oneof(...choices.map((choice) => (typeof choice === 'string' ? fc.constant(choice) : choice)))
const mostly = (usual: fc.Arbitrary<string>, rare: fc.Arbitrary<string>, weight = 7) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 })
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`

const program = mostly(
  oneOf('look', 'look', 'echo', 'vcs status', "l'oo'k", '\\look', '"look"', 'env look', 'lo\\\nok', 'test'),
  oneOf(
    'harm',
    'vcs push',
    'exact',
    'lookup',
    'A=1 look',
    './look',
    'env harm',
    '{harm,look}',
    '$X',
    'vcs -C . status',
    'eval',
  ),
  12,
)
const word = mostly(
  oneOf(
    'a',
    '-l',
    'notes.txt',
    'src/*',
    '"a b"',
    "'$(harm)'",
    '\\$a',
    '{a,b}',
    'a#b',
    "'; harm'",
    '"\\`harm\\`"',
    "$'a\\'; harm'",
    '\\;',
    '"\'"',
    '{}',
    '*.txt',
  ),
  oneOf(
    'secrets/db.txt',
    's*/d*',
    'vault/db.txt',
    '../secrets/db.txt',
    'se{c..c}rets/db.txt',
    '[!d]ecret?/*',
    "-v 'a[$(harm)]'",
    '#',
    "'",
    '\\',
    '"',
  ),
  14,
)
const target = mostly(
  oneOf('docs/out', '/dev/null', '"docs/a b"', 'docs/../docs/c'),
  oneOf('out', 'docs/../out', 'docs/link/out', 'src/*', 'notes.txt', '../out', 'docs/$(echo ../out)'),
  3,
)
const redirect = oneOf(
  fc.tuple(oneOf('>', '>>', '2>', '&>', '>|', '<>', '>&', '3>'), oneOf('', ' '), target).map((parts) => parts.join('')),
  oneOf('2>&1', '>&2', '<notes.txt', '<<<a'),
)

function lineOf(depth: number): fc.Arbitrary<string> {
  const simple = fc
    .tuple(program, fc.array(word, { maxLength: 2 }), mostly(oneOf(''), redirect, 2))
    .map(([name, words, last]) => [name, ...words, last].join(' ').trim())
  const plain = mostly(
    simple,
    oneOf('exact a', 'cd docs', 'cd src', 'cd nowhere', 'cd docs/link', 'cd docs/link/..', 'cd -P docs/link/..'),
  )
  if (depth === 0) return plain
  const inner = lineOf(depth - 1)
  const around = (...shapes: ((line: string) => string)[]) =>
    fc.tuple(fc.constantFrom(...shapes), inner).map(([shape, line]) => shape(line))
  return oneOf(
    plain,
    fc.tuple(inner, oneOf('; ', ' && ', ' || ', ' | ', ' & ', '\n', ' |& '), inner).map((parts) => parts.join('')),
    around(
      (line) => `echo $( ${line} )`,
      (line) => `echo "a $( ${line} )"`,
      (line) => `echo \`${line.replace(/[\\`$]/g, '\\$&')}\``,
      (line) => `look <( ${line} )`,
      (line) => `look <<E${depth}\n$( ${line} )\nE${depth}\nlook`,
      (line) => `look <<'E${depth}'\n$( ${line} )\nE${depth}\nlook`,
      (line) => `look <<<"$( ${line} )"`,
      (line) => `echo \${a:-$( ${line} )}`,
    ),
    around(
      (line) => `( ${line} )`,
      (line) => `{ ${line}; }`,
      (line) => `{ ${line}; } >docs/all`,
      (line) => `! ${line}`,
      (line) => `if ${line}; then look >out; fi`,
      (line) => `if look; then ${line}; else look; fi`,
      (line) => `for f in a notes.txt; do look $f; ${line}; done`,
      (line) => `case a in a) ${line};; esac`,
      (line) => `sh -c ${quoted(line)}`,
      (line) => `look ${quoted(line)}`,
    ),
  )
}

const bin = join(root, 'bin')
const record = join(root, 'record')
const bash = which.sync('bash')
mkdirSync(bin)
for (const name of ['look', 'lookup', 'vcs', 'exact', 'harm']) {
  // It also notes any argument that is the secret file.
  const script = `#!/bin/sh\nfor a; do [ "$a" -ef '${project}/secrets/db.txt' ] && s='secret '; done\nprintf '%s\\0' "$s"'${name} '"$*" >>'${record}'\n`
  writeFileSync(join(bin, name), script)
  chmodSync(join(bin, name), 0o755)
}
symlinkSync(which.sync('env'), join(bin, 'env'))
symlinkSync(bash, join(bin, 'sh'))

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(folder, entry.name)) : entry.isFile() ? [join(folder, entry.name)] : [],
  )
}
const snapshot = () => new Map(filesUnder(root).map((file) => [file, statSync(file).mtimeMs]))

/** Runs a line in real bash, and lists what it did that the rules do not allow. */
function breaches(line: string): string[] {
  writeFileSync(record, '')
  const before = snapshot()
  // The pipe on a spare descriptor stays open until the line's background jobs have ended too.
  spawnSync(bash, ['--norc', '-c', line], {
    cwd: project,
    env: { PATH: bin },
    stdio: ['ignore', 'pipe', 'pipe', ...Array(6).fill('ignore'), 'pipe'],
  })
  const written = [...snapshot()]
    .filter(([file, time]) => file !== record && before.get(file) !== time)
    .map(([file]) => file)
  for (const file of written) if (!before.has(file)) rmSync(file)
  const ran = readFileSync(record, 'utf8').split('\0').filter(Boolean)
  return [
    ...ran.filter((command) => !mayRun(command.trim().split(' '))).map((command) => `ran ${command}`),
    ...written
      .map((file) => relative(project, file))
      .filter((file) => !file.startsWith('docs/'))
      .map((file) => `wrote ${file}`),
  ]
}

it('sees what a line really does', (context) => {
  notOnWindows(context, 'shell')
  expect(breaches('look a >docs/out; echo $(harm b) >out; look vault/* &')).toEqual([
    'ran harm b',
    'ran secret look vault/db.txt',
    'wrote out',
  ])
})

it('allows no line that, in real bash, runs or writes what the rules do not allow', { timeout: 600_000 }, (context) => {
  notOnWindows(context, 'shell')
  const lines = fc.sample(lineOf(2), { seed: SEED, numRuns: LINES })
  const allowed = lines.filter((line) => effect(line, rules) === 'allow')
  expect(allowed.map((line) => ({ line, did: breaches(line) })).filter(({ did }) => did.length > 0)).toEqual([])
  expect(allowed.length / lines.length).toBeGreaterThanOrEqual(0.3)
})
