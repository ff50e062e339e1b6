import type { DescribedTool } from '../bridge/index.ts'
import { askUser } from './ask-user.ts'
import { bash } from './bash.ts'
import type { BundledTool, Workplace } from './define.ts'
import { edit } from './edit.ts'
import { fetchUrl } from './fetch.ts'
import { gitDiff } from './git-diff.ts'
import { glob } from './glob.ts'
import { grep } from './grep.ts'
import { hiddenFiles } from './hidden-files.ts'
import { job } from './job.ts'
import { Jobs } from './jobs.ts'
import { plan } from './plan.ts'
import { readFile } from './read-file.ts'
import { SeenFiles } from './seen-files.ts'
import { writeFile } from './write-file.ts'

export { absolutePath, type BundledTool, defineTool, isInside, type Workplace } from './define.ts'
export { readStart, textOf } from './files.ts'
export { namesIn } from './folders.ts'
export { realPath } from './hidden-files.ts'
export { cut, RESULT_LIMIT } from './limits.ts'
export { startProgram } from './process-group.ts'
export { foldersBetween, readGit, repositoryRoot } from './repository.ts'

const tools = [readFile, writeFile, edit, bash, job, glob, grep, fetchUrl, plan, askUser, gitDiff]

interface Surroundings extends Pick<Workplace, 'cwd' | 'env' | 'prefix' | 'session'> {
  readonly hiddenPaths: readonly string[]
  /** Where the session remembers which files it has seen. */
  readonly seenFolder: string
}

export const createWorkplace = ({ hiddenPaths, seenFolder, ...place }: Surroundings): Workplace => ({
  ...place,
  ...hiddenFiles(place.cwd, hiddenPaths),
  seen: new SeenFiles(seenFolder),
  jobs: new Jobs(),
})

/** `more` are the tools that need more than a workplace. */
export function bindTools(names: readonly string[], place: Workplace, more: BundledTool[] = []): DescribedTool[] {
  const known = [...tools, ...more]
  return [...new Set(names)].map((name) => {
    const tool = known.find((candidate) => candidate.name === name)
    if (tool) return tool.bind(place)
    const choices = known.map((candidate) => candidate.name).join(', ')
    throw new Error(`There is no tool "${name}". In settings.json, an agent's "tools" can name ${choices}.`)
  })
}
