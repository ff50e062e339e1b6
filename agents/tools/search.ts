import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { shownPath, type Workplace } from './define.ts'
import { readGit, repositoryRoot } from './repository.ts'
import { ripgrep } from './ripgrep.ts'

/** A name with a line break could pass for another file's in ripgrep's output. */
const NEVER = ['--glob=!.git', '--glob=!*\n*']
const EXTENDED_GLOB = /[+@!?*]\([^()]*\|/

/** ripgrep's own `--glob` would bring back ignored files. A file type does not, but it matches only names. */
function filterFor(glob = '**'): { args: string[]; overridesIgnoreFiles?: boolean } {
  if (EXTENDED_GLOB.test(glob))
    throw new Error('A glob can have *, **, ?, [a-z] and {one,other}, but no (one|other). Write it more simply.')
  const name = glob.replace(/^(\*\*\/)+/, '')
  if (/^\*+$/.test(name)) return { args: [] }
  if (glob.startsWith('!')) return { args: [`--glob=${glob}`] }
  if (!/[/:]/.test(name)) return { args: [`--type-add=wanted:${name}`, '--type=wanted'] }
  return { args: [`--glob=${glob.replace(/^\.\//, '/')}`], overridesIgnoreFiles: true }
}

async function ignoreOptions(folder: string, place: Workplace, signal: AbortSignal): Promise<string[]> {
  const root = repositoryRoot(folder)
  // A .gitignore counts outside a repository too. Inside one, this option would add those of the folders above it.
  if (!root) return ['--no-require-git']
  if (root === folder) return []
  // To name an ignored folder, such as a dependency, is to ask for what is in it.
  return readGit(['check-ignore', '--quiet', '--', folder], { ...place, cwd: root }, signal).then(
    () => ['--no-ignore-parent'],
    () => [],
  )
}

export interface Search {
  /** Runs ripgrep on the files, and gives a note for the model if it could not read some. */
  run(args: readonly string[], separator: string, onRecord: (record: string) => boolean): Promise<string>
  /** The path to show for a file as ripgrep names it, or nothing if the model may not hear of that file. */
  shown(this: void, file: string): string | undefined
}

/** The files at a path that match a glob, without those that git ignores or the user hides. Links below it are not followed. */
export async function searchIn(
  start: string,
  glob: string | undefined,
  place: Workplace,
  signal: AbortSignal,
): Promise<Search> {
  if (!existsSync(start)) throw new Error(`${start} does not exist.`)
  if (place.isHidden(start)) throw new Error(`${start} is protected or denied, so it is not searched.`)
  const real = realpathSync(start)
  const stats = statSync(real)
  if (!stats.isDirectory() && !stats.isFile()) throw new Error(`${start} is not a regular file.`)
  const [folder, target] = stats.isFile() ? [dirname(real), `./${basename(real)}`] : [real, '.']
  const filter = filterFor(stats.isFile() ? undefined : glob)
  const walk = ['--hidden', ...(stats.isFile() ? [] : await ignoreOptions(folder, place, signal))]
  const run = (
    args: readonly string[],
    separator: string,
    onRecord: (record: string) => boolean,
  ): ReturnType<typeof ripgrep> =>
    ripgrep({
      args: [...walk, ...args, ...NEVER, target],
      origin: { ...place, cwd: folder },
      signal,
      separator,
      onRecord,
    })

  const notIgnored = filter.overridesIgnoreFiles ? new Set<string>() : undefined
  if (notIgnored) await run(['--files', '--null'], '\0', (file) => Boolean(notIgnored.add(file)))

  function shown(file: string): string | undefined {
    if (notIgnored && !notIgnored.has(file)) return undefined
    const [path, given] = stats.isFile() ? [real, start] : [join(real, file), join(start, file)]
    const isHidden = place.isHidden(path, true) || (given !== path && place.isHidden(given))
    return isHidden ? undefined : shownPath(place.cwd, given)
  }

  return {
    shown,
    async run(args, separator, onRecord) {
      // Even that a pattern failed on a hidden file would say something about what is in it.
      const failed = (await run([...filter.args, ...args], separator, onRecord)).filter(([file]) => shown(file))
      const [file = '', problem] = failed[0] ?? []
      return problem ? `\n[Not searched: ${failed.length}, such as ${shown(file)} (${problem}).]` : ''
    },
  }
}
