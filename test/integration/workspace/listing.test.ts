import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { setTimeout as pause } from 'node:timers/promises'
import { Effect } from 'effect'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { type Listing, listWorkTree } from '../../../main/workspace/snapshots/listing.ts'
import { Repository } from '../../support/repository.ts'
import { Weft } from '../../support/weft.ts'

const path = fc
  .array(fc.constantFrom('src', 'logs', 'build', 'é *', 'a.log'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'))

const actions: Record<string, (project: Repository, path: string, other: string) => unknown> = {
  write: (project, path) => project.write({ [path]: 'text' }),
  writeLog: (project, path) => project.write({ [`${path}/b.log`]: 'text' }),
  makeFolder: (project, path) => mkdirSync(project.path(path), { recursive: true }),
  remove: (project, path) => rmSync(project.path(path), { recursive: true }),
  rename: (project, path, other) => renameSync(project.path(path), project.path(other)),
  link: (project, path) => symlinkSync('nowhere', project.path(path)),
  ignore: (project, path, other) => project.write({ [`${path}/.gitignore`]: other }),
  exclude: (project, path) => project.write({ '.git/info/exclude': path }),
  track: (project, path) => project.git('add', '--force', `:(literal)${path}`),
  nest: (project, path) => Repository.create(project.path(path)),
}
const common = ['write', 'writeLog', 'makeFolder', 'remove', 'rename']
const step = fc.tuple(fc.constantFrom(...common, ...common, ...Object.keys(actions)), path, path)

test('a listing that is brought up to date is the same as a fresh one, whatever happened in between', async () => {
  const rounds = fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 15, maxLength: 15 })
  for (const history of fc.sample(rounds, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: 3,
  })) {
    await using weft = new Weft()
    const project = Repository.create(weft.project, { '.gitignore': '*.log\nbuild/\n', 'src/src/a.txt': 'a' })
    const list = (last?: Listing) => Effect.runPromise(listWorkTree({ root: project.root, env: weft.env }, last))
    const paths = ({ visible, ignored }: Listing) => [visible, ignored].map((some) => [...new Set(some)].sort())
    let listing = await list()
    for (const steps of history) {
      for (const [action, path, other] of steps) {
        try {
          actions[action]!(project, path, other)
        } catch {
          // Not every action is possible in every state.
        }
      }
      // Nothing is remembered of a folder that changed within the last tick of the clock.
      await pause(30)
      listing = await list(listing)
      expect(paths(listing), JSON.stringify(steps)).toEqual(paths(await list()))
    }
  }
})
