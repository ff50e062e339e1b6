import { Effect } from 'effect'
import type { RequestError } from '../errors.ts'
import type { Json } from '../wire/json.ts'
import type { WireSession } from './session.ts'

/** Some agents answer `session/load` first and replay afterwards. A silence this long says that they have done. */
const LATE_REPLAY_MS = 150

export interface HistoryReader {
  readonly onUpdate: (update: Json, bytes: number) => void
  /** Whether the reader is keeping the agent waiting. That time does not count against the agent. */
  readonly isHeld: () => boolean
}

/** Sends `session/load`, and keeps the replay out of the session's transcript. */
export const loadHistory = Effect.fnUntraced(function* (
  session: WireSession,
  params: Json,
  reader?: HistoryReader,
): Effect.fn.Return<void, RequestError> {
  const { link } = session.host
  let updates = 0
  const take = (update: Json, bytes: number): void => {
    updates++
    reader?.onUpdate(update, bytes)
  }
  const silenceOf = Effect.fnUntraced(function* (ms: number) {
    for (let seen = -1; seen !== updates || reader?.isHeld();) {
      seen = updates
      yield* Effect.sleep(ms)
    }
  })
  /** A replay begins with a user's message. Anything else after the answer is news. */
  const takeIfReplay = (update: Json, bytes: number): void => {
    if (updates > 0 || update.sessionUpdate === 'user_message_chunk') take(update, bytes)
    else session.translator.apply(update)
  }

  session.replay = take
  const { requestTimeoutMs } = link.limits
  const read = (result: Json): void => {
    session.controls.open(result)
    session.replay = updates === 0 ? takeIfReplay : undefined
  }
  // A history that is being read may take as long as it keeps coming.
  const tooLong = Effect.andThen(reader ? silenceOf(requestTimeoutMs) : Effect.sleep(requestTimeoutMs), () =>
    Effect.fail(link.timeout('session/load', requestTimeoutMs)),
  )
  yield* Effect.raceFirst(
    link.requestWith('session/load', { ...params, sessionId: session.sessionId }, read, Infinity),
    tooLong,
  )
  if (session.replay === takeIfReplay) yield* Effect.raceFirst(silenceOf(LATE_REPLAY_MS), tooLong)
  session.replay = undefined
})
