import { join } from 'node:path'
import { isInside, type Workplace } from './define.ts'
import { readStart } from './files.ts'
import { realPath } from './hidden-files.ts'
import { cut } from './limits.ts'
import { foldersDownTo } from './walk.ts'

/** Each AGENTS.md from the root of the repository down to the session's folder, for the system prompt. */
export async function projectInstructions({ cwd, isHidden }: Workplace): Promise<string[]> {
  const folders = foldersDownTo(cwd)
  const root = realPath(folders[0] ?? cwd)
  const sections: string[] = []
  for (const path of folders.map((folder) => join(folder, 'AGENTS.md'))) {
    // Nobody is asked about this read, so a link must not make it a read of something else.
    if (!isInside(root, realPath(path)) || isHidden(path)) continue
    const file = await readStart(path, 256 * 1024).catch(() => undefined)
    if (!file) continue
    const text = cut(new TextDecoder().decode(file.bytes), 'Read the file for the rest.')
    sections.push(`Follow these instructions of the project, from ${path}:\n\n${text}`)
  }
  return sections
}
