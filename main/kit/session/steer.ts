import { Effect } from 'effect'
import type { PromptBlock } from '../../../common/transcript/index.ts'
import type { RequestError } from '../errors.ts'
import { type WireSession, wireBlocks } from './session.ts'

/** Without it, an agent whose turn has just ended would start another that nobody follows. */
const ONLY_INTO_A_TURN = { steering: { idleBehavior: 'promptRequired' } }

/** Adds a prompt to the running turn, with the extension method that the Claude and Codex adapters share. */
export const steer = Effect.fnUntraced(function* (
  session: WireSession,
  blocks: readonly PromptBlock[],
): Effect.fn.Return<boolean, RequestError> {
  const { turn, sessionId } = session
  const { features, profile, link } = session.host
  if (!features.steering || !turn || turn.cancelling) return false
  if (session.asking && profile.dialect.cannotSteerWhileAsking) return false

  // An agent may answer only once its model has the prompt, so there is no time limit while the turn runs.
  const params = { sessionId, prompt: wireBlocks(blocks), _meta: ONLY_INTO_A_TURN }
  const { outcome } = yield* Effect.raceFirst(
    link.request('_session/steering', params, Infinity),
    Effect.promise(() => turn.ended).pipe(
      Effect.andThen(Effect.sleep(link.limits.cancelTimeoutMs)),
      Effect.andThen(() => Effect.fail(link.timeout('_session/steering', link.limits.cancelTimeoutMs))),
    ),
  )
  return outcome === 'injected'
})
