import { Effect, Stream } from 'effect'
import { HistoryContract } from '../../common/contract/history.ts'
import { SessionsContract } from '../../common/contract/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { worktreeOf } from '../workspace/index.ts'
import { SessionRunners } from './runners.ts'
import { importAgentSessions } from './import-agent.ts'
import { folderExists, moveSession } from './move-session.ts'
import { setOption } from './options.ts'
import { unpark } from './parking/rows.ts'
import { Sessions } from './sessions.ts'

export const AgentImportHandler = HistoryContract.toLayerHandler('history.importAgent', ({ agent, cwd }) =>
  importAgentSessions(agent, cwd),
)

export const SessionsHandlers = SessionsContract.toLayer(
  Effect.gen(function* () {
    const sessions = yield* Sessions
    const runners = yield* SessionRunners
    const store = yield* SessionStore
    const scope = yield* Effect.scope

    const release = Effect.fnUntraced(function* (sessionId: string) {
      yield* sessions.idle(sessionId)
      if (runners.find(sessionId)?.state.now.phase === 'idle') yield* runners.close(sessionId)
    })

    return {
      'sessions.list': () => sessions.list,
      'sessions.get': ({ sessionIds }) => sessions.summaries(sessionIds),
      'sessions.watch': ({ sessionId }) => sessions.watch(sessionId),
      'sessions.create': (request) =>
        Effect.map(sessions.create(request), (record) => ({ ...record, activity: 'idle', elsewhere: false })),
      'sessions.connect': Effect.fnUntraced(function* ({ sessionId }) {
        // Looking at a finished task must not bring its worktree back. A prompt does.
        if ((yield* worktreeOf(yield* store.get(sessionId)))?.phase === 'closed') return
        const { state, link } = yield* runners.open(sessionId)
        if (state.now.phase === 'idle' && !(yield* store.leasedElsewhere).has(sessionId)) yield* link.open
      }),
      'sessions.prompt': ({ sessionId, blocks }) => sessions.enqueue(sessionId, blocks),
      'sessions.awaitTurn': ({ sessionId, turnId }) => Stream.fromEffect(sessions.awaitTurn(sessionId, turnId)),
      'sessions.unqueue': ({ sessionId, turnId }) =>
        Effect.map(sessions.unqueue(sessionId, turnId), (blocks) => blocks ?? null),
      'sessions.sendNow': ({ sessionId, turnId }) =>
        Effect.flatMap(runners.open(sessionId), (runner) => runner.sendNow(turnId)),
      'sessions.retry': ({ sessionId }) => Effect.asVoid(sessions.retry(sessionId)),
      'sessions.stop': ({ sessionId }) => Effect.andThen(sessions.stop(sessionId), unpark(sessionId)),
      'sessions.resumeQueue': ({ sessionId }) => sessions.resumeQueue(sessionId),
      'sessions.stopAll': () => Effect.andThen(runners.stopAll('cancelled'), unpark()),
      'sessions.release': ({ sessionId }) => Effect.asVoid(Effect.forkIn(release(sessionId), scope)),
      'sessions.setOption': ({ sessionId, ...choice }) =>
        Effect.flatMap(runners.open(sessionId), (session) => setOption(session, choice)),
      'sessions.answer': ({ sessionId, questionId, values }) =>
        Effect.sync(() => runners.find(sessionId)?.questions.answer(questionId, values)),
      'sessions.update': Effect.fnUntraced(function* ({ sessionId, title, ...flags }) {
        const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined))
        // The next queued turn would bring the session back from the archive.
        if (flags.archived) yield* sessions.stop(sessionId)
        const record = yield* store.update(sessionId, {
          ...given,
          ...(title && { title, renamed: true }),
        })
        const agent = runners.find(sessionId)?.link.current()
        if (title && agent) yield* Effect.forkIn(Effect.ignore(agent.handle.setTitle(record.title)), scope)
      }),
      'sessions.folderExists': ({ cwd }) => folderExists(cwd),
      'sessions.move': moveSession,
      'sessions.delete': ({ sessionId }) => sessions.delete(sessionId),
    }
  }),
)
