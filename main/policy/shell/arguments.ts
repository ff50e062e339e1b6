import { join } from 'node:path'
import { isSecretFile } from '../../../common/secret-files.ts'
import { withHome } from '../../paths.ts'
import { type Arg, type FileArgument, hostOf, programIndex } from '../engine/actions.ts'
import type { Disk } from '../files/disk.ts'
import { repositoryRoot } from '../files/place.ts'
import { locate, MAX_PATH, type Scene } from '../files/locate.ts'
import type { FileUse } from './programs.ts'
import { PIPE } from './words.ts'

const URL_IN_WORD = /\b[a-z][a-z\d+.-]{0,20}:\/\/\S+/gi
const NAMES_FOLDER = /^(-C|--(directory|cwd|chdir|prefix|dir|work-tree))$/
/** Arguments that stand for a command's own input and output. */
const NO_FILE = new Set(['', '-', PIPE, '/dev/null', '/dev/stdin'])

/**
 * The paths that a word may hold: itself, the end of `--file=x`, `-fx`, `if=x`, `@x`, `HEAD:x` or `file:///x`, or the
 * start of `./x:/mount`.
 */
function pathsIn(word: string, home: string): string[] {
  if (word.length > MAX_PATH || word.includes('\n')) return []
  const ends = [
    /=(.+)/.exec(word),
    /^[^/]*[@<](.+)/.exec(word),
    /^[^/]*:(?!\/\/)(?:\([^)]*\))?(.+)/.exec(word),
    /(?:^|=)([./~][^:,=]*)[:,]/.exec(word),
    /file:\/\/[^/]*(\/.+)/.exec(word),
    /^-[a-z](.+)/i.exec(word),
    /^-[a-z]+([./~].+)/i.exec(word),
  ].flatMap((match) => (match?.[1] && match[1] !== '/' ? [withHome(match[1], home)] : []))
  return [...new Set([word, ...ends])].filter((path) => !NO_FILE.has(path))
}

/** `git -C web show ../x` reads its later paths from `web`. */
function foldersOf(words: readonly Arg[], folder: string, { disk }: Scene): string[] {
  const folders = [folder]
  for (const [index, word] of words.entries()) {
    const [option = '', attached] = word?.startsWith('-') ? word.split('=', 2) : []
    const named = NAMES_FOLDER.test(option) && (attached ?? words[index + 1])
    const next = named && named.length < MAX_PATH && disk.resolve(folders.at(-1) ?? folder, named)
    if (next && folders.length < 4 && disk.entry(next) === 'folder') folders.push(next)
  }
  return folders
}

/** Where git looks for tracked files. An operand that names nothing on disk is a commit, or a pattern that may match anywhere. */
function trackedFolders(operands: readonly Arg[], folder: string, disk: Disk): string[] {
  const root = repositoryRoot(folder, disk)
  if (root === undefined) return []
  // `HEAD:src/a.ts` is one file, and is judged by its path.
  if (operands.length > 0 && operands.every((word) => /^[^:/]*:[^/(:]/.test(word ?? '') && !/[*?]/.test(word ?? '')))
    return []
  if (operands.some((word) => word === null || word.length > MAX_PATH || /^:|[*?[]/.test(word))) return [root]
  const paths = operands
    .map((word) => disk.resolve(folder, word ?? ''))
    .filter((path) => disk.entry(path) !== 'missing')
  return paths.length > 0 ? paths.filter((path) => disk.entry(path) === 'folder') : [root]
}

/** The files that the first `count` words of a command may name. */
export function fileArguments(
  words: readonly Arg[],
  count: number,
  use: FileUse,
  folder: string,
  scene: Scene,
): FileArgument[] {
  const { disk, place } = scene
  const program = programIndex(words)
  const folders = foldersOf(words, folder, scene)
  const files: FileArgument[] = []

  const text = new Set(use.text)
  const targets = new Set(use.targets)

  const add = (base: string, path: string, word: number): void => {
    const { outside, guard, ...file } = locate(base, path, scene, use.deep && use.clears)
    const entry = disk.entry(file.path)
    if (word - program === use.pattern && (entry === 'missing' || /^\/+$/.test(path))) return
    if (entry === 'missing' && /^https?:\/\/(?!.*\/\.\.\/)/i.test(path)) return
    const changed = targets.has(word - program)
    const deep = use.deep && entry === 'folder'
    files.push({
      ...file,
      word,
      // A sentence that starts with ".env" is no file.
      ...(guard && !(entry === 'missing' && guard === 'secret' && path.includes(' ')) && { guard }),
      ...(outside && (changed || entry !== 'missing') && word !== program && { outside }),
      ...(changed && { changed }),
      ...(deep && { deep }),
    })
    if (deep && use.prints)
      for (const name of disk.list(file.path))
        if (isSecretFile(name) && use.prints(join(file.path, name)) && disk.entry(join(file.path, name)) !== 'folder')
          files.push({ ...locate(file.path, name, scene), word: -1 })
  }

  for (const [index, word] of words.slice(0, count).entries()) {
    if (word === null || text.has(index - program) || (index === program && !word.includes('/'))) continue
    for (const path of pathsIn(word, place.home)) for (const base of folders) add(base, path, index)
  }
  for (const path of use.implicit ?? []) for (const base of folders) add(base, path, -1)
  if (use.tracked) {
    const operands = use.tracked.operands.map((index) => words[program + index] ?? null)
    const tracked = use.tracked.shows ? 'shown' : 'overwritten'
    for (const path of trackedFolders(operands, folders.at(-1) ?? folder, disk)) {
      const { outside: _, guard: __, ...file } = locate(path, '.', scene)
      files.push({ ...file, word: -1, tracked })
    }
  }
  return files
}

/** The hosts of the URLs in a command's arguments. Programs that fetch also take a bare host. */
export function hostArguments(name: string, args: readonly Arg[]): string[] {
  const fetches = /^(curl|wget|https?|xh|aria2c|ssh|scp|rsync|nc|git)$/.test(name)
  const urls = args.flatMap((word) => {
    if (word === null || word.length > MAX_PATH) return []
    const bare = fetches ? /^(?:[\w.-]+@)?([\w-]+(?:\.[\w-]+)+\.?)(?:[:/]|$)/.exec(word)?.[1] : undefined
    return word.includes('://') ? (word.match(URL_IN_WORD) ?? []) : bare ? [`https://${bare}`] : []
  })
  return [...new Set(urls.flatMap((url) => hostOf(url) ?? []))]
}
