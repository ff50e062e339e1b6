import { readFile, stat } from 'node:fs/promises'
import { lookup } from 'mrmime'
import { messageOf } from '../../common/errors.ts'
import type { FileContent } from '../../common/files.ts'

const MAX_TEXT_MIB = 4
const MAX_IMAGE_MIB = 20
const DRAWABLE = /^image\/(png|jpeg|gif|webp|avif|bmp|svg\+xml)$/

const none = (reason: string): FileContent => ({ kind: 'none', reason })

/** Differs whenever the file may have changed. */
export const versionOf = (path: string): Promise<string> =>
  stat(path).then(
    ({ ino, size, ctimeMs }) => `${path} ${ino} ${size} ${ctimeMs}`,
    () => path,
  )

export async function readContent(path: string, { images = true } = {}): Promise<FileContent> {
  try {
    const stats = await stat(path)
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) return none(stats.isDirectory() ? 'This is a folder.' : 'This is not an ordinary file.')
    const type = (images && lookup(path)) || ''
    const limit = DRAWABLE.test(type) ? MAX_IMAGE_MIB : MAX_TEXT_MIB
    if (stats.size > limit * 2 ** 20) return none(`This file is larger than ${limit} MiB.`)
    const bytes = await readFile(path)
    if (DRAWABLE.test(type)) return { kind: 'image', url: `data:${type};base64,${bytes.toString('base64')}` }
    return bytes.includes(0)
      ? none('This file is not UTF-8 text.')
      : { kind: 'text', text: new TextDecoder().decode(bytes) }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    return none(code === 'ENOENT' ? 'This file does not exist.' : `This file cannot be read: ${messageOf(error)}`)
  }
}
