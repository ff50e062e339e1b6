import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { Review } from '../reviews.ts'
import { call, feed, nothing, ObjectId, result } from './declare.ts'

const { String, Boolean, Int, Literals, optional } = Schema
const taskId = String
/** The two snapshots of the diff that is on screen. */
const diff = { taskId, from: ObjectId, to: ObjectId }

export const ReviewsContract = RpcGroup.make(
  feed('reviews.watch', diff, result<Review>()),
  /** Adds the comment, or changes its remark if it exists. */
  call(
    'reviews.comment',
    { ...diff, id: String, path: String, side: Literals(['old', 'new']), line: Int, text: String, remark: String },
    nothing,
  ),
  /** With no `id`, drops all of the task's comments. */
  call('reviews.drop', { taskId, id: optional(String) }, nothing),
  /** Sends all comments to the task's agent as one prompt, with the numbers that their lines have now. */
  call('reviews.give', { taskId }, nothing),
  call('reviews.markViewed', { ...diff, path: String, viewed: Boolean }, nothing),
  /** Notes that the user has seen the task's files as they are in `snapshot`. Gives the one seen before. */
  call('reviews.look', { taskId, snapshot: ObjectId }, result<string | null>()),
)
