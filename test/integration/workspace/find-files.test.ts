import { join } from 'node:path'
import { expect, test } from 'vitest'
import { FileFinder } from '../../../main/workspace/index.ts'
import { Repository } from '../../support/repository.ts'
import { Bench } from './open-workspace.ts'

const find = async (bench: Bench, folder: string, query: string) =>
  (await bench.run(FileFinder.use((finder) => finder.find(folder, query)))).map(({ path }) => path)

test('finds tracked and untracked files below the folder, the closest name first, and no ignored or deleted one', async () => {
  await using bench = new Bench({
    '.gitignore': 'dist/\n',
    'auth.md': '',
    'app/author/notes.txt': '',
    'app/src/auth.ts': '',
    'app/auth.old': '',
    'app/a-u-t-h.ts': '',
  })
  bench.project.write({ 'app/oauth.ts': '', 'app/dist/auth.js': '', 'app/auth.old': null, 'app/Mon Résumé.txt': '' })
  const folder = bench.project.path('app')
  expect(await find(bench, folder, 'auth')).toEqual(['src/auth.ts', 'oauth.ts', 'author/notes.txt', 'a-u-t-h.ts'])
  expect(await find(bench, folder, 'resume')).toEqual(['Mon Résumé.txt'])
})

test('finds files outside git, apart from dependencies, and no more than fit a list', async () => {
  await using bench = new Bench()
  const plain = new Repository(join(bench.weft.scratch, 'plain'))
  plain.write({
    'deep/er/todo.md': '',
    'node_modules/todo.js': '',
    ...Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`${n}.c`, ''])),
  })
  expect(await find(bench, plain.root, 'todo')).toEqual(['deep/er/todo.md'])
  expect(await find(bench, plain.root, '')).toHaveLength(50)
})
