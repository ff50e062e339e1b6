import { Effect } from 'effect'
import { type RequestError, Unsupported } from '../errors.ts'
import { offers } from '../translate/controls.ts'
import type { SessionOptions } from '../types/session.ts'
import type { WireSession } from './session.ts'

type Value = string | boolean

export const setOption = Effect.fnUntraced(function* (
  session: WireSession,
  id: string,
  value: Value,
): Effect.fn.Return<void, RequestError | Unsupported> {
  const { controls, sessionId, host } = session
  const option = controls.option(id)
  if (!option || !offers(option, value)) {
    return yield* new Unsupported({
      feature: id,
      message: `${host.link.name} does not offer "${value}" for ${option?.name ?? id}.`,
    })
  }
  const [method, params] = controls.requestFor(option, value)
  yield* host.link.requestWith(method, { sessionId, ...params }, (result) =>
    session.announce(controls.confirm(id, value, result)),
  )
})

/** Succeeds with whether the option now has the value. One that the agent does not offer is skipped. */
const ensure = (session: WireSession, id: string, value: Value): Effect.Effect<boolean, RequestError> =>
  Effect.suspend(() =>
    session.controls.option(id)?.value === value ? Effect.void : setOption(session, id, value),
  ).pipe(
    Effect.as(true),
    Effect.catchTag('Unsupported', () => Effect.succeed(false)),
  )

/** A choice that the agent refuses is not worth losing the session for. */
const prefer = (session: WireSession, id: string, value: Value): Effect.Effect<boolean, RequestError> =>
  Effect.catchTag(ensure(session, id, value), 'AcpRequestFailed', ({ message }) =>
    Effect.sync(() => {
      session.warn(`${session.controls.option(id)?.name ?? id} could not be set to "${value}": ${message}`)
      return false
    }),
  )

/** Puts a session that has just opened in its asking mode, or the chosen one, and applies the other choices. */
export const configure = Effect.fnUntraced(function* (
  session: WireSession,
  { mode, choices = {} }: SessionOptions,
): Effect.fn.Return<void, RequestError> {
  const { controls, sessionId, host } = session
  const [askingMode] = host.profile.askingModes
  const modeId = controls.mode?.id ?? 'mode'
  const chosenMode = choices[modeId] ?? mode

  for (const [id, value] of Object.entries(choices)) if (id !== modeId) yield* prefer(session, id, value)
  for (const [id, value] of Object.entries(host.profile.dialect.askingOptions ?? {})) {
    if (!Object.hasOwn(choices, id)) yield* ensure(session, id, value)
  }
  // The mode comes last, as a change of model can change it.
  if (chosenMode !== undefined && (yield* prefer(session, modeId, chosenMode))) return
  if (askingMode === undefined) return
  if (controls.mode) return yield* Effect.asVoid(ensure(session, modeId, askingMode))
  // The agent has not listed its modes, which a resumed session need not.
  yield* Effect.catchTag(
    host.link.request('session/set_mode', { sessionId, modeId: askingMode }),
    'AcpRequestFailed',
    () => Effect.void,
  )
})
