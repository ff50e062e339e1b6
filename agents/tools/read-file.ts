import { statSync } from 'node:fs'
import { extname } from 'node:path'
import { ImageBlock, type ImageFormat } from '@strands-agents/sdk'
import * as z from 'zod'
import { absolutePath, defineTool, pathArgument, shownPath } from './define.ts'
import { isBinary, readStart, textOf } from './files.ts'
import { namesIn, namesLike } from './folders.ts'
import { cutLine, RESULT_LIMIT } from './limits.ts'

const LINE_LIMIT = 2000
const FOLDER_LIMIT = 500
/** Providers take 5 MB of base64. */
const IMAGE_LIMIT = 3_750_000

const imageFormats: Record<string, ImageFormat> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.gif': 'gif',
  '.webp': 'webp',
}

function numberLines(text: string, offset: number, limit: number): string {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/)
  if (offset > lines.length) return `[The file has only ${lines.length} lines.]`
  let shown = ''
  let next = offset
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    if (shown.length > RESULT_LIMIT) break
    shown += `${next++}\t${cutLine(line, LINE_LIMIT)}\n`
  }
  return next > lines.length
    ? shown
    : `${shown}[Cut at line ${next - 1} of ${lines.length}. Read on with offset ${next}.]`
}

export const readFile = defineTool({
  name: 'read_file',
  description:
    'Reads a text file or an image, or lists a folder. Each line comes after its number and a tab, which are not part of the file.',
  input: z.object({
    path: pathArgument,
    offset: z.number().min(0).optional().describe('The first line to read, counted from 1.'),
    limit: z.number().min(1).optional().describe('How many lines to read. 2000 unless given.'),
  }),
  describe(input, { cwd }) {
    const path = absolutePath(cwd, input.path)
    return {
      kind: 'read',
      title: `Read ${shownPath(cwd, path)}`,
      locations: [{ path, line: input.offset && Math.trunc(input.offset) }],
    }
  },
  async run({ offset = 1, limit = 2000, ...input }, place) {
    const path = absolutePath(place.cwd, input.path)
    const stats = statSync(path, { throwIfNoEntry: false })
    if (stats?.isDirectory()) return (await namesIn(path, place, FOLDER_LIMIT)).join('\n') || '[The folder is empty.]'
    const similar = stats ? [] : await namesLike(path, place)
    if (similar.length > 0) throw new Error(`${path} does not exist. Its folder has ${similar.join(', ')}.`)
    const { bytes, size } = await readStart(path)
    place.seen.note(path, bytes)
    if (bytes.length === 0) return '[The file is empty.]'
    if (isBinary(bytes)) {
      const format = imageFormats[extname(path).toLowerCase()]
      if (format && size <= IMAGE_LIMIT) return new ImageBlock({ format, source: { bytes } })
      return `[This is a binary file of ${size} bytes. Its content is not shown.]`
    }
    const text = numberLines(textOf(bytes), Math.max(1, Math.trunc(offset)), limit)
    return size > bytes.length ? `${text}\n[Cut: only the first 16 MB of ${size} bytes can be read this way.]` : text
  },
})
