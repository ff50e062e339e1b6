import { isAbsolute, relative, resolve, sep } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { changesOf, filesOfTask, inStore, taskOf } from '../workspace/index.ts'
import { commentsOf, saveComments, type StoredComment } from './rows.ts'

export interface Finding {
  readonly path: string
  readonly line: number
  readonly comment: string
}

const MOST_COMMENTS = 200
const FILE_LIMIT = 4 * 2 ** 20

/** Puts a reviewing session's findings on the lines of its task's changes. One that names no real line refuses them all. */
export const addFindings = Effect.fnUntraced(function* (session: SessionRecord, findings: readonly Finding[]) {
  const task = yield* taskOf(session.id)
  const earlier = yield* commentsOf(task.id)
  if (earlier.length + findings.length > MOST_COMMENTS) {
    return yield* new WeftError({
      message: `A task can hold ${MOST_COMMENTS} comments. Give only the most serious findings.`,
    })
  }
  const { site } = yield* filesOfTask(task)
  const { root, from, to, files } = yield* changesOf(task)

  const place = Effect.fnUntraced(function* ({ path: given, line, comment }: Finding) {
    // The diff's paths start at the top of the repository, and the agent's own at its folder.
    const isAsInDiff = !isAbsolute(given) && files.some((file) => file.path === given)
    const path = isAsInDiff ? given : relative(root, resolve(session.cwd, given)).replaceAll(sep, '/')
    const isDeleted = files.some((file) => file.path === path && file.status === 'deleted')
    const snapshot = isDeleted ? from : to
    const { text } = yield* Effect.mapError(
      inStore(site, ['cat-file', 'blob', `${snapshot}:${path}`], { limit: FILE_LIMIT }),
      () => new WeftError({ message: `No comment was added: the task has no file ${given}.` }),
    )
    const lines = text.replace(/\n$/, '').split('\n')
    const quoted = lines[line - 1]
    if (quoted === undefined) {
      return yield* new WeftError({
        message: `No comment was added: ${given} has lines 1 to ${lines.length}, and no line ${line}.`,
      })
    }
    const stored: StoredComment = {
      id: crypto.randomUUID(),
      snapshot,
      path,
      side: isDeleted ? 'old' : 'new',
      line,
      text: quoted,
      remark: comment,
      agent: session.agent,
    }
    return stored
  })
  const isRepeat = ({ path, remark }: StoredComment): boolean =>
    earlier.some((other) => other.path === path && other.remark === remark)
  yield* saveComments(
    task.id,
    (yield* Effect.forEach(findings, place)).filter((comment) => !isRepeat(comment)),
  )
})
