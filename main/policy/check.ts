import { resolve } from 'node:path'
import { Effect } from 'effect'
import type { Probe, Verdict } from '../../common/approvals.ts'
import { WeftError } from '../../common/errors.ts'
import type { Preset } from '../../common/rules.ts'
import { SettingsFile } from '../settings/index.ts'
import { DataFolder, expandHome } from '../storage/data-folder.ts'
import { usualEnclosure } from './engine/enclosure.ts'
import { Disk } from './files/disk.ts'
import { placeOf } from './files/place.ts'
import { intendedPreset } from './preset.ts'

/** The verdict that a new session in `cwd` would get. Nothing is run or logged. */
export const check = Effect.fnUntraced(function* (question: {
  readonly probe: Probe
  readonly cwd: string
  readonly agent?: string
  readonly preset?: Preset
}): Effect.fn.Return<Verdict, WeftError, SettingsFile | DataFolder> {
  const { assessWithGit, requestFor } = yield* Effect.promise(() => import('./assess.ts'))
  const { root: dataFolder } = yield* DataFolder
  const state = yield* (yield* SettingsFile).current
  const disk = new Disk()
  const given = resolve(expandHome(question.cwd))
  const { cwd, project, worktree, ownFolder } = placeOf({ cwd: given, project: given }, dataFolder, disk)
  if (disk.entry(cwd) !== 'folder') return yield* new WeftError({ message: `${given} is not a folder.` })
  const own = worktree && worktree.root === ownFolder ? { root: worktree.root, branch: '' } : undefined
  const session = { ...question, cwd, project, worktree: own }
  const enclosure = intendedPreset(session, state.settings) === 'auto' ? usualEnclosure(disk) : undefined
  const { verdict } = yield* assessWithGit(requestFor(question.probe), { state, dataFolder, session, enclosure })
  return verdict
})
