import { Effect, Stream } from 'effect'
import { SessionsContract } from '../../common/contract/sessions.ts'
import { oneLine } from '../../common/one-line.ts'
import { SessionStore } from '../history/index.ts'
import { LiveSessions } from './live-sessions.ts'
import { setOption } from './options.ts'
import { storedQueue } from './prompt-queue.ts'
import { Sessions } from './sessions.ts'

export const SessionsHandlers = SessionsContract.toLayer(
  Effect.gen(function* () {
    const sessions = yield* Sessions
    const live = yield* LiveSessions
    const store = yield* SessionStore
    const scope = yield* Effect.scope

    const release = Effect.fnUntraced(function* (sessionId: string) {
      yield* sessions.idle(sessionId)
      if (live.find(sessionId)?.state.now.phase === 'idle') yield* live.close(sessionId)
    })

    /** A queue that an earlier run left comes back with the session's pane, and waits to be resumed. */
    const restoreQueue = Effect.fnUntraced(function* (sessionId: string) {
      const queue = live.find(sessionId) ? [] : yield* storedQueue(sessionId)
      if (queue.length > 0) (yield* live.open(sessionId)).state.set({ queue })
    })

    return {
      'sessions.list': () => sessions.list,
      'sessions.get': ({ sessionIds }) => sessions.summaries(sessionIds),
      'sessions.watch': ({ sessionId }) => Stream.unwrap(Effect.as(restoreQueue(sessionId), sessions.watch(sessionId))),
      'sessions.create': (request) =>
        Effect.map(sessions.create(request), (record) => ({ ...record, activity: 'idle', elsewhere: false })),
      'sessions.connect': Effect.fnUntraced(function* ({ sessionId }) {
        const { state, attachment } = yield* live.open(sessionId)
        if (state.now.phase === 'idle' && !(yield* store.leasedElsewhere).has(sessionId)) yield* attachment.open
      }),
      'sessions.prompt': ({ sessionId, blocks }) => sessions.prompt(sessionId, blocks),
      'sessions.awaitRest': Effect.fnUntraced(function* ({ sessionId }) {
        yield* sessions.idle(sessionId)
        return { outcome: (yield* store.get(sessionId)).outcome }
      }),
      'sessions.unqueue': ({ sessionId, promptId }) => live.find(sessionId)?.queue.remove(promptId) ?? Effect.void,
      'sessions.stop': ({ sessionId }) => Effect.sync(() => live.find(sessionId)?.stop('cancelled')),
      'sessions.resumeQueue': ({ sessionId }) => live.find(sessionId)?.resumeQueue ?? Effect.void,
      'sessions.stopAll': () => live.stopAll('cancelled'),
      'sessions.release': ({ sessionId }) => Effect.asVoid(Effect.forkIn(release(sessionId), scope)),
      'sessions.setOption': ({ sessionId, ...choice }) =>
        Effect.flatMap(live.open(sessionId), (session) => setOption(session, choice)),
      'sessions.answer': ({ sessionId, questionId, values }) =>
        Effect.sync(() => live.find(sessionId)?.questions.answer(questionId, values)),
      'sessions.update': Effect.fnUntraced(function* ({ sessionId, title, ...flags }) {
        const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined))
        const record = yield* store.update(sessionId, {
          ...given,
          ...(title && { title: oneLine(title), renamed: true }),
        })
        const agent = live.find(sessionId)?.attachment.current()
        if (title && agent) yield* Effect.forkIn(Effect.ignore(agent.handle.setTitle(record.title)), scope)
      }),
      'sessions.delete': ({ sessionId }) => sessions.delete(sessionId),
    }
  }),
)
