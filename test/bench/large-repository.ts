import { setTimeout as pause } from 'node:timers/promises'
import { lines } from '../integration/workspace/open-workspace.ts'
import type { Repository } from '../support/repository.ts'
import { seed } from './measure.ts'

export const pathOf = (n: number) => `packages/p${Math.floor(n / 500)}/src/m${Math.floor(n / 12)}/file-${n}.ts`

/** Commits that many files, with their objects packed as in a clone. */
export async function fillRepository(project: Repository, files: number) {
  project.git('config', 'gc.auto', '0')
  project.write({
    '.gitignore': 'node_modules/\n*.log\n',
    'node_modules/dependency/index.js': '',
    ...Object.fromEntries(Array.from({ length: files }, (_, n) => [pathOf(n), lines(40, { 1: `// ${seed} ${n}` })])),
  })
  // Git reads a file again for as long as it is no older than the index.
  await pause(1100)
  project.git('-c', 'core.bigFileThreshold=1', 'add', '--all')
  project.commit({})
  project.git('repack', '-adq', '--window=0')
}
