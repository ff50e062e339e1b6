import { existsSync, readdirSync, readFileSync } from 'node:fs'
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

/** The file that a package in a copy names for one of its programs. On Windows, `.bin` has no link to follow. */
export function fileOfProgram(copy: string, npmPackage: string, program: string): string | undefined {
  const folder = join(copy, 'node_modules', npmPackage)
  if (!existsSync(join(folder, 'package.json'))) return undefined
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as {
    bin?: string | Record<string, string>
  }
  const file = typeof bin === 'string' ? bin : bin?.[program]
  return file && join(folder, file)
}
