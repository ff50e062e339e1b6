import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { DataFolder } from '../storage/data-folder.ts'

/** Each install has a folder of its own, named by its time, and counts once it holds this file. */
export const COMPLETE = '.complete'

export const copiesFolder = (data: DataFolder['Service'], agent: string): string =>
  data.path('agents', '.installed', agent)

export const programsOf = (copy: string): string => join(copy, 'node_modules', '.bin')

/** The folder of the newest whole copy of a known agent that Weft has installed. */
export function installedCopy(data: DataFolder['Service'], agent: string): string | undefined {
  const folder = copiesFolder(data, agent)
  const copies = existsSync(folder) ? readdirSync(folder).sort() : []
  return copies.map((name) => join(folder, name)).findLast((copy) => existsSync(join(copy, COMPLETE)))
}
