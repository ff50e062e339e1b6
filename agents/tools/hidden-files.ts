import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { relative } from 'node:path'
import picomatch from 'picomatch'
import { withSlashes, type Workplace } from './define.ts'

export const realPath = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path)

/** Tests absolute paths against globs that are absolute, or relative to `cwd`. A link is hidden when its target is. */
export function hiddenFiles(cwd: string, initial: readonly string[]): Pick<Workplace, 'isHidden' | 'hide'> {
  const realCwd = realPath(cwd)
  let globs = initial
  let matches: picomatch.Matcher | undefined

  function isListed(path: string, folder: string): boolean {
    matches ??= picomatch(
      globs.map((glob) => glob.replace(/^~(?=$|\/)/, () => withSlashes(homedir()))),
      { dot: true, nocase: true },
    )
    return matches(withSlashes(path)) || matches(withSlashes(relative(folder, path)))
  }

  return {
    isHidden: (path, isReal) => isListed(isReal ? path : realPath(path), realCwd) || (!isReal && isListed(path, cwd)),
    hide(current) {
      if (current.join('\0') === globs.join('\0')) return
      globs = current
      matches = undefined
    },
  }
}
