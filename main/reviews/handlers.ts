import { Effect } from 'effect'
import { ReviewsContract } from '../../common/contract/reviews.ts'
import { taskOf } from '../workspace/index.ts'
import { giveComments, markViewed, watchReview } from './review.ts'
import { dropComments, recordLook, saveComments } from './rows.ts'

export const ReviewsHandlers = ReviewsContract.toLayer({
  'reviews.watch': watchReview,
  'reviews.comment': ({ taskId, from, to, ...comment }) =>
    saveComments(taskId, [{ ...comment, snapshot: comment.side === 'new' ? to : from }]),
  'reviews.drop': ({ taskId, id }) => dropComments(taskId, id === undefined ? undefined : [id]),
  'reviews.give': ({ taskId }) => giveComments(taskId),
  'reviews.markViewed': ({ path, viewed, ...diff }) => markViewed(diff, path, viewed),
  'reviews.look': ({ taskId, snapshot }) =>
    // A worktree that is still being made has no snapshot yet.
    Effect.flatMap(taskOf(taskId), ({ shown }) =>
      shown?.includes(snapshot) ? recordLook(taskId, snapshot) : Effect.succeed(null),
    ),
})
