import { lstatSync, type Stats, statSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'

/** Whether `path` is `folder` or lies in it. Both must be normalised. */
export const isWithin = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))

/** The path that has the same place in `to` as `path` has in `from`, if it lies there. */
export const counterpart = (path: string, from: string, to: string): string | undefined =>
  isWithin(from, path) ? join(to, relative(from, path)) : undefined

export const withHome = (path: string, home: string): string => path.replace(/^~(?=$|[\\/])/, () => home)

/** A folder, and then each one above it. */
export const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))]

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}

/** What is at a path, without following a link. Nothing is at a path that cannot be reached. */
export function statOf(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}
