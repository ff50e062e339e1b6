import { readdir } from 'node:fs/promises'
import { basename, dirname, extname, join } from 'node:path'
import type { Workplace } from './define.ts'

/** The names in a folder, without what the user hides. Those of folders come first, and end in a slash. */
export async function namesIn(folder: string, { isHidden }: Workplace, limit: number): Promise<string[]> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => name !== '.git')
  entries.sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()) || (a.name < b.name ? -1 : 1))
  const names = entries
    .slice(0, limit)
    .filter(({ name }) => !isHidden(join(folder, name)))
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
  return entries.length > limit ? [...names, `and ${entries.length - limit} more`] : names
}

const stemOf = (name: string): string => basename(name, extname(name)).toLowerCase()

/** What the model may have meant by a path that does not exist: names like it in the same folder. */
export async function namesLike(path: string, place: Workplace): Promise<string[]> {
  const names = await namesIn(dirname(path), place, 1000).catch(() => [])
  return names.filter((name) => stemOf(name).includes(stemOf(path))).slice(0, 5)
}
