import { Effect, type Scope } from 'effect'
import { WEFT_SERVER } from '../../common/approvals.ts'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { Journal, SessionStore } from '../history/index.ts'
import { Approvals, type Decision, wasAllowed } from '../policy/index.ts'
import { Secrets, SettingsFile } from '../settings/index.ts'
import { Database } from '../storage/database.ts'
import { tools, type ToolServices } from './all.ts'
import type { WeftTool } from './tool.ts'

export type CallServices = ToolServices | Approvals | Database | Journal | Secrets | SessionStore | SettingsFile

/** An agent that the settings keep from running commands gets no tool here that acts for it. */
export const toolsFor = Effect.fnUntraced(function* (
  session: SessionRecord,
): Effect.fn.Return<WeftTool<ToolServices>[], WeftError, CallServices> {
  const { settings } = yield* (yield* SettingsFile).current
  const mayAct = settings.agents?.[session.agent]?.tools?.includes('bash') ?? true
  return yield* Effect.filter(tools, ({ readOnly, optional, offeredTo }) =>
    (readOnly || mayAct) && (!optional || settings.agentTools?.enabled !== false)
      ? (offeredTo?.(session) ?? Effect.succeed(true))
      : Effect.succeed(false),
  )
})

const rejection = ({ by, reason, note }: Decision): string =>
  by === 'user'
    ? `The user rejected this call.${note ? ` Their note: ${note}` : ''}`
    : `This call was rejected. ${reason}`

const judgeAndRun = Effect.fnUntraced(function* (
  sessionId: string,
  name: string,
  input: unknown,
): Effect.fn.Return<string, WeftError, CallServices | Scope.Scope> {
  const session = yield* (yield* SessionStore).get(sessionId)
  const tool = (yield* toolsFor(session)).find((each) => each.name === name)
  if (!tool) return yield* new WeftError({ message: `This session has no tool ${name}.` })
  const call = yield* tool.prepare(input)

  const database = yield* Database
  const expected =
    tool.asks === 'never' ||
    (tool.asks === 'first' && (yield* database.read((sql) => wasAllowed(sql, sessionId, name))))
  const { title, outside } = call
  const detail = { kind: 'other', ...call.detail, mcp: { server: WEFT_SERVER, tool: name } } as const
  const item = Math.max(0, (yield* (yield* Journal).position(sessionId)).itemCount - 1)
  const decision = yield* (yield* Approvals).decide({
    name,
    title,
    input,
    detail,
    outside,
    session,
    item,
    expected,
    allowsOnce: true,
  })
  if (!decision.allowed) return yield* new WeftError({ message: rejection(decision) })

  const result = yield* call.run(session)
  return typeof result === 'string' ? result : JSON.stringify(result, null, 1)
})

/** Judges a call, logs it and runs it. It does not outlast the turn that made it. */
export const callTool = Effect.fnUntraced(function* (
  sessionId: string,
  name: string,
  input: unknown,
): Effect.fn.Return<{ readonly text: string; readonly failed: boolean }, never, CallServices> {
  const { redactor } = yield* Secrets
  const stopped = Effect.andThen(
    (yield* Approvals).turnEnded(sessionId),
    new WeftError({ message: 'The turn has ended.' }),
  )
  return yield* Effect.raceFirst(Effect.scoped(judgeAndRun(sessionId, name, input)), stopped).pipe(
    Effect.match({
      onSuccess: (text) => ({ text: redactor.text(text), failed: false }),
      onFailure: ({ message }) => ({ text: redactor.text(message), failed: true }),
    }),
  )
})
