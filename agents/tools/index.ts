import type { DescribedTool } from '../bridge/index.ts'
import { bash } from './bash.ts'
import type { Workplace } from './define.ts'
import { edit } from './edit.ts'
import { fetchUrl } from './fetch.ts'
import { gitDiff } from './git-diff.ts'
import { glob } from './glob.ts'
import { grep } from './grep.ts'
import { hiddenFiles } from './hidden-files.ts'
import { plan } from './plan.ts'
import { readFile } from './read-file.ts'
import { SeenFiles } from './seen-files.ts'
import { writeFile } from './write-file.ts'

export type { Workplace } from './define.ts'
export { cutLongResult } from './long-results.ts'
export { projectInstructions } from './project-instructions.ts'

const tools = [readFile, writeFile, edit, bash, glob, grep, fetchUrl, plan, gitDiff]

interface Surroundings extends Pick<Workplace, 'cwd' | 'env' | 'session'> {
  readonly hiddenPaths: readonly string[]
  /** Where the session remembers which files it has seen. */
  readonly seenFolder: string
}

export const createWorkplace = ({ hiddenPaths, seenFolder, ...place }: Surroundings): Workplace => ({
  ...place,
  seen: new SeenFiles(seenFolder),
  isHidden: hiddenFiles(place.cwd, hiddenPaths),
})

export function bindTools(names: readonly string[], place: Workplace): DescribedTool[] {
  return [...new Set(names)].map((name) => {
    const tool = tools.find((candidate) => candidate.name === name)
    if (tool) return tool.bind(place)
    const known = tools.map((candidate) => candidate.name).join(', ')
    throw new Error(`There is no tool "${name}". In settings.json, an agent's "tools" can name ${known}.`)
  })
}
