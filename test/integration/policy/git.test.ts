import { spawnSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { expect, it } from 'vitest'
import type { Preset, Rule } from '../../../common/rules.ts'
import { assessWithGit, requestFor } from '../../../main/policy/assess.ts'
import { starterRules } from '../../../main/policy/starter-rules.ts'
import { allow, deny, scratchProject } from '../../unit/policy/scratch-project.ts'

const { project, dataFolder, effect } = scratchProject({ 'old/key.txt': '', 'local/db.txt': '', 'src/a.sql': '' })
const git = (...args: string[]) => {
  const { stdout, stderr } = spawnSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.org', ...args], {
    cwd: project,
    encoding: 'utf8',
  })
  return stdout + stderr
}
git('init')
git('add', 'src', 'docs', 'secrets', 'old')
git('commit', '-m', 'First')
rmSync(join(project, 'old'), { recursive: true })
git('commit', '-am', 'Second')

async function effects(lines: string[], path: string, preset: Preset = 'ask', cwd = project) {
  const rules: Rule[] = [{ effect: 'deny', path }, ...starterRules(project)]
  const state = { settings: { policy: { rules } }, policyUnknown: false }
  const judge = (text: string) =>
    assessWithGit(requestFor({ type: 'command', text }), { state, dataFolder, session: { cwd, project: cwd, preset } })
  const all = await Effect.runPromise(Effect.forEach(lines, judge))
  return all.map(({ verdict }, index) => `${lines[index]}: ${verdict.effect}`)
}
const expectAll = async (expected: string, ...[lines, ...rest]: Parameters<typeof effects>) =>
  expect(await effects(lines, ...rest)).toEqual(lines.map((line) => `${line}: ${expected}`))

it('a git command that could show a denied file asks', async () => {
  const lines = [
    'git diff',
    'git show',
    'git log -p',
    'git log -U1 --stat',
    'git diff HEAD~1 -- .',
    "git diff '*.txt'",
    'git status -v',
    'git grep a HEAD',
  ]
  await expectAll('ask', lines, 'secrets/**')
  await expectAll(
    'ask',
    ['git archive HEAD', 'git format-patch -1', 'git stash show -p', 'git -C src show'],
    'secrets',
    'full',
  )
  await expectAll('ask', ['git log -p'], 'old/**')
  await expectAll('ask', ['git diff', 'git diff src'], '**/*.sql')
  await expectAll('ask', ['git diff'], 'secrets/**', 'full', join(project, 'src'))
})

it('one that cannot does not', async () => {
  const lines = [
    'git status',
    'git log --oneline',
    'git diff --stat',
    'git show -s',
    'git diff HEAD~1 src',
    'git log -p -- docs/a.md',
    'git show HEAD:src/main.ts',
  ]
  await expectAll('allow', lines, 'secrets/**')
  await expectAll('allow', ['git diff', 'git log -p'], 'local/**')
  await expectAll('allow', ['git show'], '**/*.csv')
})

it('one that could destroy a denied file asks under full', async () => {
  await expectAll('ask', ['git clean -fd', 'git stash -u', 'git -C . clean -fdx .'], 'local/**', 'full')
  await expectAll('ask', ['git reset --hard', 'git checkout -- .', 'git restore .', 'git stash'], 'secrets/**', 'full')
  await expectAll(
    'allow',
    ['git clean -nd', 'git clean -fd src', 'git reset --hard', 'git checkout -b x'],
    'local/**',
    'full',
  )
})

it('a relative deny rule also holds from the root of the repository', async () => {
  await expectAll('deny', ['cat ../secrets/db.txt'], 'secrets/**', 'full', join(project, 'src'))
})

it.each([
  'add',
  'branch',
  'checkout',
  'clean',
  'commit',
  'fetch',
  'merge',
  'pull',
  'push',
  'rebase',
  'reset',
  'restore',
  'rm',
  'switch',
  'tag',
])('an option of git %s is denied in the short and abbreviated forms that git lists', (name) => {
  const pairs = [...git(name, '-h').matchAll(/^\s+(-\w), --(?:\[no-\])?([\w-]+)/gm)]
  expect(pairs.length).toBeGreaterThan(1)
  const missed = pairs.flatMap(([, short, long]) =>
    [
      [`--${long}`, short],
      [short, `--${long}`],
      [short, `--${long!.slice(0, -1)}`],
    ].filter(([denied, given]) => effect(`git ${name} ${given} x`, deny(`git ${name} ${denied} *`), 'full') !== 'deny'),
  )
  expect(missed).toEqual([])
})

it.each([
  ['git push --force *', 'git push origin +main', 'deny'],
  ['git push --force *', 'git push --force-with-lease=main:abc origin', 'deny'],
  ['git push -f', 'git push --force-w', 'deny'],
  ['git push --force *', 'git push --mirr', 'deny'],
  ['git push --force *', 'git push -4uf origin', 'deny'],
  ['git push --force *', 'git -c remote.origin.push=+main push', 'deny'],
  ['git push --force *', 'git push --follow-tags -o force origin main', 'allow'],
  ['git push --delete *', 'git push origin :main', 'deny'],
  ['git push origin main', 'git push origin +main', 'deny'],
  ['git commit --no-verify', 'git commit -anm"a b"', 'deny'],
  ['git commit --no-verify', 'git commit -mnothing', 'allow'],
  ['git branch -D', 'git branch --delete -f x', 'deny'],
  ['git branch -D', 'git branch -d x', 'allow'],
  ['git reset --hard', 'git reset --har', 'deny'],
  ['git push', 'git push origin main', 'deny'],
  ['git -C /app commit', 'git -C /app commit -m x', 'deny'],
])('with %s denied, %s: %s', (rule, line, expected) =>
  expect(effect(line, [...allow('git *'), ...deny(rule)])).toBe(expected),
)
