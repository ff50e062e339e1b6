import { Effect, Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { Comment, Review } from '../../common/reviews.ts'
import { SessionStore } from '../history/index.ts'
import { Sessions } from '../sessions/index.ts'
import { Database } from '../storage/database.ts'
import { authorOf, changesOf, filesOfTask, rawEdits, taskOf } from '../workspace/index.ts'
import { followerFor } from './follow.ts'
import { commentsOf, dropComments, REVIEWS_TOPIC, setViewed, viewedFiles } from './rows.ts'

interface Diff {
  readonly taskId: string
  readonly from: string
  readonly to: string
}

const siteOf = Effect.fnUntraced(function* (taskId: string) {
  return (yield* filesOfTask(yield* taskOf(taskId))).site
})

/** By path, what each changed file holds afterwards. */
const contentsIn = Effect.fnUntraced(function* ({ taskId, from, to }: Diff) {
  const edits = yield* rawEdits(yield* siteOf(taskId), from, to)
  return new Map(edits.map(({ path, after }) => [path, after ? `${after.mode} ${after.id}` : 'deleted']))
})

export const watchReview = Effect.fnUntraced(function* (diff: Diff) {
  const follow = yield* followerFor(yield* siteOf(diff.taskId), diff)
  const contents = yield* contentsIn(diff)
  const read = Effect.gen(function* () {
    const marks = [...(yield* viewedFiles(diff.taskId))]
    const review: Review = {
      comments: yield* Effect.forEach(yield* commentsOf(diff.taskId), follow),
      viewed: marks.flatMap(([path, content]) => (contents.get(path) === content ? path : [])),
    }
    return review
  })
  return (yield* Database).commits(REVIEWS_TOPIC).pipe(
    Stream.mapEffect(() => read),
    Stream.changes,
  )
}, Stream.unwrap)

export const markViewed = Effect.fnUntraced(function* (diff: Diff, path: string, viewed: boolean) {
  yield* setViewed(diff.taskId, path, viewed ? (yield* contentsIn(diff)).get(path) : undefined)
})

function paragraphOf({ path, line, side, text, remark, agent, outdated }: Comment): string {
  const place =
    side === 'old'
      ? `line ${line} before your change`
      : outdated
        ? `near line ${line}, which has changed since`
        : `line ${line}`
  return `${path}, ${place}${agent ? ` (from the review by ${agent})` : ''}:\n> ${text.trim()}\n\n${remark.trim()}`
}

/** Sends the comments to the task's agent as one prompt. They stay unless it has been stored. */
export const giveComments = Effect.fnUntraced(function* (taskId: string) {
  const task = yield* taskOf(taskId)
  const changes = yield* changesOf(task)
  const follow = yield* followerFor(yield* siteOf(taskId), changes)
  const stored = (yield* commentsOf(task.id)).filter(({ remark }) => remark.trim())
  if (stored.length === 0) return yield* new WeftError({ message: 'There are no comments to give.' })
  const comments = (yield* Effect.forEach(stored, follow)).sort(
    (a, b) => a.path.localeCompare(b.path) || a.line - b.line,
  )
  const author = yield* (yield* SessionStore).get(authorOf(task))
  // Paths start at the top of the repository, which may be above the agent's folder.
  const opening = `Please address these comments on your changes${changes.root === author.cwd ? '' : ` in ${changes.root}`}.`
  const text = [opening, ...comments.map(paragraphOf)].join('\n\n')
  yield* (yield* Sessions).enqueue(author.id, [{ type: 'text', text }])
  yield* dropComments(
    task.id,
    stored.map(({ id }) => id),
  )
})
