import { createReadStream, existsSync } from 'node:fs'
import { mkdir, readdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { Effect } from 'effect'
import type { SavedWork } from '../../common/workspace.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { onDisk, statOf } from './disk.ts'
import { inStore, type Site } from './snapshots/store.ts'
import { worktreesFolder } from './worktrees/location.ts'
import { allWorktrees } from './worktrees/rows.ts'

const RESCUED = 'rescued'
/** More than this may not fit on a command line, and the patch then has every file. */
const NAMED_PATHS = 200
const ADVICE = `Weft saved this when its session was deleted, and never removes it.
Bring it back with "git apply", or delete this file.`
const REASON_BYTES = 2000

/** What lies beside a worktree, by the end of its name. */
const BESIDE: Readonly<Record<string, string>> = {
  '.leftovers': 'Files from a worktree that no checkpoint held, such as ignored, secret and very large ones.',
  '.staged.patch': 'The changes that were staged in a worktree.',
  '.closing': 'A worktree whose clean-up was cut short.',
}
const WORKTREE = 'A worktree with work that never landed, or that could not be cleaned up.'

interface Rescue {
  readonly name: string
  readonly what: string
  readonly from: string
  readonly to: string
  readonly paths?: readonly string[]
}

/** Writes work that is about to lose its checkpoints as a patch. `git apply` passes over the lines that explain it. */
export const rescue = Effect.fnUntraced(function* (site: Site, { name, what, from, to, paths = [] }: Rescue) {
  const file = (yield* DataFolder).path('worktrees', RESCUED, `${name}.patch`)
  const named = paths.length > NAMED_PATHS ? [] : paths
  const { bytes } = yield* inStore(site, ['diff-tree', '-p', '--binary', from, to, '--', ...named])
  if (bytes.length === 0) return
  yield* onDisk(async () => {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    await writeFile(file, [`${what}, for ${site.origin}.\n${ADVICE}\n\n`, bytes], { mode: 0o600 })
  })
})

const pathsIn = async (folder: string): Promise<string[]> =>
  existsSync(folder)
    ? (await readdir(folder)).filter((name) => name !== '.DS_Store').map((name) => join(folder, name))
    : []

const firstLineOf = async (file: string): Promise<string> =>
  (await text(createReadStream(file, { end: REASON_BYTES }))).split('\n', 1).join('')

function entryFor(path: string, reason: string): SavedWork[] {
  const stats = statOf(path)
  return stats ? [{ path, reason, at: stats.mtimeMs }] : []
}

/** All under `worktrees/` that belongs to no session any more, newest first. */
export const savedWork = Effect.gen(function* () {
  const folder = (yield* DataFolder).path('worktrees')
  const folders = [...new Set([folder, yield* worktreesFolder])]
  const inUse = new Set([RESCUED, ...(yield* allWorktrees).map(({ root }) => basename(root))])
  return yield* onDisk(async () => {
    const found = (await Promise.all(folders.map(pathsIn))).flat().flatMap((path) => {
      const [ending, reason] = Object.entries(BESIDE).find(([each]) => path.endsWith(each)) ?? ['', WORKTREE]
      return inUse.has(basename(path, ending)) ? [] : entryFor(path, reason)
    })
    for (const path of await pathsIn(join(folder, RESCUED))) {
      if (path.endsWith('.patch')) found.push(...entryFor(path, await firstLineOf(path)))
    }
    return found.sort((a, b) => b.at - a.at)
  })
})
