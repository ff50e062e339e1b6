import type { DescribedTool, SessionHandle } from '../bridge/index.ts'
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

export const createWorkplace = (
  cwd: string,
  env: NodeJS.ProcessEnv,
  hiddenPaths: readonly string[],
  session: SessionHandle,
): Workplace => ({
  cwd,
  env,
  session,
  seen: new SeenFiles(),
  isHidden: hiddenFiles(cwd, hiddenPaths),
})

export function bindTools(names: readonly string[], place: Workplace): DescribedTool[] {
  return [...new Set(names)].map((name) => {
    const tool = tools.find((candidate) => candidate.name === name)
    if (tool) return tool.bind(place)
    const known = tools.map((candidate) => candidate.name).join(', ')
    throw new Error(`There is no tool "${name}". In settings.json, an agent's "tools" can name ${known}.`)
  })
}
