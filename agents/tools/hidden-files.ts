import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { relative } from 'node:path'
import picomatch from 'picomatch'
import { withSlashes } from './define.ts'

export const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path)

/** Tests absolute paths against globs that are absolute, or relative to `cwd`. A link is hidden when its target is. */
export function hiddenFiles(cwd: string, globs: readonly string[]): (path: string, isReal?: boolean) => boolean {
  if (globs.length === 0) return () => false
  const patterns = globs.map((glob) => glob.replace(/^~(?=$|\/)/, () => withSlashes(homedir())))
  let matches: picomatch.Matcher | undefined
  const realCwd = realPath(cwd)
  const isHidden = (path: string, folder: string): boolean => {
    matches ??= picomatch(patterns, { dot: true, nocase: true })
    return matches(withSlashes(path)) || matches(withSlashes(relative(folder, path)))
  }
  return (path, isReal) => isHidden(isReal ? path : realPath(path), realCwd) || (!isReal && isHidden(path, cwd))
}
