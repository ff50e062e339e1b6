import { Schema } from 'effect'
import { Rpc, type RpcSchema } from 'effect/rpc'
import { WeftError } from '../errors.ts'

/** A result that main made itself. It is plain JSON, and checking it again on the way to the window would only cost time. */
export const result = <T>(): Schema.Codec<T> => Schema.Any

export const nothing = Schema.Void

/** The id of a snapshot or a commit. */
export const ObjectId = Schema.String.check(Schema.isPattern(/^[0-9a-f]{40,64}$/))

/** A call with one result. Main validates the payload. */
export const call = <const Tag extends string, Fields extends Schema.Struct.Fields, Success extends Schema.Top>(
  tag: Tag,
  payload: Fields,
  success: Success,
): Rpc.Rpc<Tag, Schema.Struct<Fields>, Success, typeof WeftError> =>
  Rpc.make(tag, { success, error: WeftError }).setPayload(Schema.Struct(payload))

/** A call with a stream of results. */
export const feed = <const Tag extends string, Fields extends Schema.Struct.Fields, Success extends Schema.Top>(
  tag: Tag,
  payload: Fields,
  success: Success,
): Rpc.Rpc<Tag, Schema.Struct<Fields>, RpcSchema.Stream<Success, typeof WeftError>> =>
  Rpc.make(tag, { success, error: WeftError, stream: true }).setPayload(Schema.Struct(payload))
