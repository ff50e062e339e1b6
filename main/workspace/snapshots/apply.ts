import { createHash } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import * as fs from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { writeFileAtomically } from '../../storage/write-file.ts'
import { isMisspelt, onDisk, parentsOf, scratchFolder, statOf } from '../disk.ts'
import { asFields } from '../git/run.ts'
import { type Edit, LINK, type Version } from './diff.ts'
import { holdingFiles } from './locks.ts'
import { inStore, type Store } from './store.ts'

/** Written before the first file changes and removed after the last, so that a kill in between can be undone. */
interface Intent {
  readonly root: string
  readonly edits: readonly Edit[]
}

export const intentFile = (store: string): string => join(store, 'applying.json')
/** A file of this name is overwritten and removed, so it is one that nobody would choose. */
export const PARTIAL = '.weft-5c1e9b07d3a4.partial'

/** Objects that an application needs but that no snapshot may hold. They go when the store's lock is let go. */
const heldObjects = (store: string): string => join(store, 'held')

export const dropHeld = ({ store }: Store): Promise<void> | undefined =>
  existsSync(heldObjects(store)) && !existsSync(intentFile(store))
    ? fs.rm(heldObjects(store), { recursive: true })
    : undefined

/** Makes a file that snapshots do not cover fit to be one side of an edit. Hold the store's lock. */
export const holdForEdit = Effect.fnUntraced(function* (place: Store, file: string) {
  const stats = statOf(file)
  if (!stats) return undefined
  const env = { GIT_OBJECT_DIRECTORY: heldObjects(place.store) }
  yield* onDisk(() => fs.mkdir(env.GIT_OBJECT_DIRECTORY, { recursive: true }))
  const { text } = yield* inStore(place, ['hash-object', '-w', '--no-filters', '--', file], { env })
  const version: Version = { mode: stats.mode & 0o100 ? '100755' : '100644', id: text.trim() }
  return version
})

const blobId = (content: Buffer): string =>
  createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex')

/** Whether the disk holds this content, or no file when there is no version. */
async function holds(path: string, version: Version | undefined): Promise<boolean> {
  const stats = statOf(path)
  if (!stats || stats.isDirectory()) return !version
  if (!version || !(stats.isFile() || stats.isSymbolicLink())) return false
  const content = await (stats.isFile() ? fs.readFile(path) : fs.readlink(path, 'buffer'))
  return blobId(content) === version.id
}

/** The paths that cannot be written without destroying something that the edits do not account for. */
export function obstructed(root: string, edits: readonly Edit[]): string[] {
  const deleted = new Set(edits.filter(({ after }) => !after).map(({ path }) => path))
  // Where the file system ignores case, a file that is renamed to another case stands in its own way.
  const deletedFiles = new Map([...deleted].map((path) => [path.toLowerCase(), statOf(join(root, path))?.ino]))
  const remains = (path: string): boolean => {
    const stats = statOf(join(root, path))
    if (!stats?.isDirectory()) return stats !== undefined && deletedFiles.get(path.toLowerCase()) !== stats.ino
    return readdirSync(join(root, path)).some((name) => isMisspelt(name) || remains(`${path}/${name}`))
  }
  const isBlocked = (path: string): boolean => {
    const notFolder = [...parentsOf(path)].findLast((parent) => statOf(join(root, parent))?.isDirectory() === false)
    return notFolder === undefined ? remains(path) : !deleted.has(notFolder)
  }
  return edits.filter(({ path, before }) => !before && isBlocked(path)).map(({ path }) => path)
}

async function removeEmptyFolders(path: string): Promise<void> {
  for (const name of await fs.readdir(path)) await removeEmptyFolders(join(path, name))
  await fs.rmdir(path)
}

async function pruneParents(root: string, path: string): Promise<void> {
  try {
    for (const parent of parentsOf(path)) await fs.rmdir(join(root, parent))
  } catch {
    // The first folder that still holds something ends the climb.
  }
}

/** Puts a file in place with one rename, keeping the permissions of the one that it replaces. */
async function put(source: string, target: string, { mode }: Version, before?: Version): Promise<void> {
  const old = statOf(target)
  if (old?.isDirectory()) await removeEmptyFolders(target)
  await fs.mkdir(dirname(target), { recursive: true })
  const partial = join(dirname(target), PARTIAL)
  await fs.rm(partial, { force: true })
  if (statOf(source)?.isSymbolicLink()) await fs.symlink(await fs.readlink(source), partial)
  else await fs.copyFile(source, partial)
  if (old?.isFile() && mode !== LINK) {
    const executable = mode === before?.mode ? old.mode : (await fs.stat(source)).mode & (old.mode >> 2)
    await fs.chmod(partial, (old.mode & 0o666) | (executable & 0o111))
  }
  await fs.rename(partial, target)
}

/** Makes the edits one file at a time. `onSurprise` hears of each file that is not as its edit expects, which stays. */
const write = Effect.fnUntraced(function* (
  place: Store,
  { root, edits }: Intent,
  onSurprise: (path: string) => void,
  staging: string = join(place.store, 'staging'),
) {
  const held = heldObjects(place.store)
  const env = {
    GIT_INDEX_FILE: join(staging, 'index'),
    GIT_WORK_TREE: join(staging, 'files'),
    ...(existsSync(held) && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(held) }),
  }
  const clear = onDisk(() => fs.rm(staging, { recursive: true, force: true }))
  const entries = edits.flatMap(({ path, after }) => (after ? `${after.mode} ${after.id}\t${path}` : []))
  yield* clear
  yield* onDisk(() => fs.mkdir(env.GIT_WORK_TREE, { recursive: true }))
  yield* inStore(place, ['update-index', '--no-split-index', '-z', '--index-info'], { env, input: asFields(entries) })
  yield* inStore(place, ['checkout-index', '--all'], { env })
  yield* onDisk(async () => {
    // Deletions come first, since they may make way for a folder or a file of the same name.
    for (const { path, before, after } of edits.toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
      const target = join(root, path)
      if (!(await holds(target, before))) onSurprise(path)
      else if (after) await put(join(env.GIT_WORK_TREE, path), target, after, before)
      else {
        await fs.unlink(target)
        await pruneParents(root, path)
      }
    }
  })
  yield* clear
})

/** Takes back an application that did not finish. A file that has changed again since is left alone. */
export const rollBack = Effect.fnUntraced(function* (place: Store) {
  const file = intentFile(place.store)
  if (!existsSync(file)) return
  const { root, edits } = yield* onDisk(async () => JSON.parse(await fs.readFile(file, 'utf8')) as Intent)
  if (existsSync(root)) {
    yield* onDisk(async () => {
      for (const { path } of edits) {
        const partial = join(root, dirname(path), PARTIAL)
        if (statOf(partial)?.isDirectory() !== false) continue
        await fs.unlink(partial)
        await pruneParents(root, path)
      }
    })
    const reversed = edits.map(({ path, before, after }) => ({ path, before: after, after: before }))
    yield* write(place, { root, edits: reversed }, () => {})
  }
  yield* onDisk(() => fs.rm(file))
}, Effect.uninterruptible)

function refuseSurprise(path: string): never {
  throw new Error(`${path} changed just now`)
}

/** For a work tree that is thrown away if this fails. With nothing to undo, it needs no lock that others wait for. */
export const applyToUnfinished = Effect.fnUntraced(function* (site: Store & { root: string }, edits: readonly Edit[]) {
  if (edits.length === 0) return
  yield* holdingFiles(site)(write(site, { root: site.root, edits }, refuseSurprise, yield* scratchFolder))
}, Effect.scoped)

/** Makes all of the edits or none. Both sides of each must be in the store. Hold the store's lock. */
export const applyEdits = Effect.fnUntraced(function* (site: Store & { root: string }, edits: readonly Edit[]) {
  if (edits.length === 0) return
  const intent: Intent = { root: site.root, edits }
  yield* onDisk(() => writeFileAtomically(intentFile(site.store), JSON.stringify(intent)))
  yield* write(site, intent, refuseSurprise).pipe(
    Effect.catch(({ message }) =>
      Effect.andThen(rollBack(site), Effect.fail(new WeftError({ message: `No file was changed: ${message}` }))),
    ),
    holdingFiles(site),
  )
  yield* onDisk(() => fs.rm(intentFile(site.store)))
}, Effect.uninterruptible)
