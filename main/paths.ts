import { statSync } from 'node:fs'
import { dirname, sep } from 'node:path'

/** Whether `path` is `folder` or lies in it. Both must be normalised. */
export const isWithin = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))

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
