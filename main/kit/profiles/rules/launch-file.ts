import { createHash } from 'node:crypto'
import { join } from 'node:path'

/** A path named after the contents, so that processes with different rules never share a file. */
export const launchFile = (dir: string, name: string, contents: string): string =>
  join(dir, `${createHash('sha256').update(contents).digest('hex').slice(0, 16)}-${name}`)
