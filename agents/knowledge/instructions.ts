import { dirname, join } from 'node:path'
import { AfterToolCallEvent, type LocalAgent, type Message, TextBlock } from '@strands-agents/sdk'
import { absolutePath, cut, foldersBetween, isInside, repositoryRoot, type Workplace } from '../tools/index.ts'
import { readUnasked } from './read-unasked.ts'

/** Of each folder, the first that it has. */
const NAMES = ['AGENTS.md', 'CLAUDE.md']
const FILE_TOOLS = new Set(['read_file', 'edit', 'write_file'])

async function instructionsOf(folder: string, root: string, place: Workplace): Promise<string[]> {
  for (const path of NAMES.map((name) => join(folder, name))) {
    const text = await readUnasked(path, root, place)
    if (text === undefined) continue
    return [`Follow these instructions of the project, from ${path}:\n\n${cut(text, 'Read the file for the rest.')}`]
  }
  return []
}

async function instructionsIn(folders: string[], root: string, place: Workplace): Promise<string[]> {
  return (await Promise.all(folders.map((folder) => instructionsOf(folder, root, place)))).flat()
}

/** For the system prompt: the instructions from the root of the repository down to the session's folder. */
export function projectInstructions(place: Workplace): Promise<string[]> {
  const root = repositoryRoot(place.cwd) ?? place.cwd
  return instructionsIn(foldersBetween(root, place.cwd), root, place)
}

/** Adds the instructions of any other folder to the result of the first call that reads or changes a file in it. */
export function addFolderInstructions(agent: LocalAgent, place: Workplace): void {
  let told = new Set<string>()
  let opening: Message | undefined
  agent.addHook(AfterToolCallEvent, async ({ toolUse, result }) => {
    if (!FILE_TOOLS.has(toolUse.name) || result.status === 'error') return
    const folder = dirname(absolutePath(place.cwd, (toolUse.input as { path: string }).path))
    const root = repositoryRoot(place.cwd) ?? place.cwd
    // A dependency's instructions are for those who work on it, and nobody here has vouched for them.
    if (!isInside(root, folder) || /[\\/](node_modules|site-packages)([\\/]|$)/.test(folder.slice(root.length))) return
    // A summary replaces the first message, and the instructions that were told go with it.
    if (opening !== agent.messages[0]) [opening, told] = [agent.messages[0], new Set(foldersBetween(root, place.cwd))]
    const folders = foldersBetween(root, folder).filter((one) => !told.has(one))
    for (const one of folders) told.add(one)
    for (const text of await instructionsIn(folders, root, place)) result.content.push(new TextBlock(text))
  })
}
