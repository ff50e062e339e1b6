import { existsSync } from 'node:fs'
import * as z from 'zod'
import { absolutePath, defineTool, pathArgument, shownPath } from './define.ts'
import { alone, readToChange, readToPreview, save, textOf } from './files.ts'

const PREVIEW_LIMIT = 1024 * 1024

export const writeFile = defineTool({
  name: 'write_file',
  description:
    'Creates a file, with its folders, or replaces all of its content. To change a part of a file, use edit.',
  input: z.object({
    path: pathArgument,
    content: z.string(),
  }),
  async describe(input, place) {
    const path = absolutePath(place.cwd, input.path)
    const content = await readToPreview(path, PREVIEW_LIMIT, place)
    const oldText = content ? textOf(content) : existsSync(path) ? '' : null
    return {
      kind: 'edit',
      title: `${oldText === null ? 'Create' : 'Overwrite'} ${shownPath(place.cwd, path)}`,
      locations: [{ path }],
      content: [{ type: 'diff', path, oldText, newText: input.content }],
    }
  },
  run: (input, place) =>
    alone(async () => {
      const path = absolutePath(place.cwd, input.path)
      if (existsSync(path)) await readToChange(path, place)
      await save(path, Buffer.from(input.content), place)
      return `Wrote ${shownPath(place.cwd, path)}.`
    }),
})
