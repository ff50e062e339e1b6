import { getSession, openFile } from '../app/index.ts'
import type { FileReference } from '../code/index.ts'
import { call } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'

/** Opens a path that a session's transcript names, in the viewer or in the user's editor. */
export function openPath(sessionId: string, { path, line }: FileReference, inEditor: boolean): void {
  if (!inEditor) return openFile(sessionId, path, line)
  const absolute = /^([/\\~]|[a-z]:)/i.test(path) ? path : `${getSession(sessionId)?.cwd}/${path}`
  attempt(() => call('host.openInEditor', { path: absolute, line: line && Math.trunc(line) }))
}
