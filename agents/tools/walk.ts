import { existsSync } from 'node:fs'
import { readdir, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, relative, sep } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import picomatch from 'picomatch'
import { withSlashes, type Workplace } from './define.ts'
import { readStart } from './files.ts'

interface IgnoreFile {
  readonly folder: string
  readonly rules: Ignore
}

/** The folders from the root of the repository down to this one. Outside a repository they start at `top`, if it is above. */
export function foldersDownTo(folder: string, top = folder): string[] {
  const above = [folder]
  for (let at = folder; !existsSync(join(at, '.git')); above.unshift((at = dirname(at)))) {
    if (dirname(at) === at) return above.slice(above.indexOf(top))
  }
  return above
}

const newRules = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true })

const routeFrom = (folder: string, path: string): string =>
  withSlashes(path.slice(folder.endsWith(sep) ? folder.length : folder.length + 1))

async function readIgnoreFile(folder: string, name = '.gitignore'): Promise<IgnoreFile[]> {
  const text = await readStart(join(folder, name)).then(
    ({ bytes }) => bytes.toString(),
    () => '',
  )
  return text ? [{ folder, rules: newRules().add(text) }] : []
}

/** A folder that a nearer file has brought back must not hide its content by way of a farther file that ignores it. */
function entering(folder: string, files: readonly IgnoreFile[]): IgnoreFile[] {
  return files.map((file) => {
    const route = routeFrom(file.folder, folder)
    if (!file.rules.ignores(`${route}/`)) return file
    return {
      ...file,
      rules: newRules()
        .add(file.rules)
        .add(`!/${route.replace(/[\\*?[]/g, '\\$&')}/`),
    }
  })
}

/** The nearest file that has an opinion decides. */
function isIgnored(path: string, isFolder: boolean, files: readonly IgnoreFile[]): boolean {
  for (const { folder, rules } of files) {
    const route = routeFrom(folder, path)
    const { ignored, unignored } = rules.test(isFolder ? `${route}/` : route)
    if (ignored || unignored) return ignored
  }
  return false
}

async function rulesAbove(root: string, cwd: string): Promise<IgnoreFile[]> {
  const folders = foldersDownTo(root, cwd)
  const files = await readIgnoreFile(folders[0] ?? root, '.git/info/exclude')
  for (const folder of folders.slice(0, -1)) files.unshift(...(await readIgnoreFile(folder)))
  // To name an ignored folder, such as a dependency, is to ask for what is in it.
  return isIgnored(root, true, files) ? [] : folders.length > 1 ? entering(root, files) : files
}

export interface Walk {
  /** Absolute paths, in the order of their names. */
  readonly files: AsyncIterable<string>
  /** A note on the files that were kept from the model so far, if any were. */
  hiddenNote(): string
}

/** The files under a folder that match a glob, without those that git ignores or the user hides. Links are not followed. */
export function walk(start: string, glob: string | undefined, place: Workplace, signal: AbortSignal): Walk {
  const matches = glob ? picomatch(glob.replace(/^\.\//, ''), { dot: true, basename: !glob.includes('/') }) : () => true
  let hidden = 0

  async function* descend(root: string, folder: string, above: IgnoreFile[]): AsyncGenerator<string> {
    signal.throwIfAborted()
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => [])
    const rules = entries.some(({ name }) => name === '.gitignore')
      ? [...(await readIgnoreFile(folder)), ...above]
      : above
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name)
      if (entry.name === '.git' || isIgnored(path, entry.isDirectory(), rules)) continue
      if (entry.isDirectory()) yield* descend(root, path, entering(path, rules))
      else if (entry.isFile()) yield* offer(path, relative(root, path))
    }
  }

  function* offer(path: string, route: string, given = join(start, route)): Generator<string> {
    if (!matches(withSlashes(route))) return
    if (place.isHidden(path, true) || (given !== path && place.isHidden(given))) hidden++
    else yield given
  }

  async function* files(): AsyncGenerator<string> {
    if (!existsSync(start)) throw new Error(`${start} does not exist.`)
    const root = await realpath(start)
    if ((await stat(root)).isDirectory()) yield* descend(root, root, await rulesAbove(root, await realpath(place.cwd)))
    else yield* offer(root, basename(root), start)
  }

  return {
    files: files(),
    hiddenNote: () => (hidden ? `\n[Protected or denied files that were skipped: ${hidden}]` : ''),
  }
}
