import { Effect } from 'effect'
import { SessionsContract } from '../../common/contract/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { LiveSessions } from './live-sessions.ts'
import { setOption } from './options.ts'
import { Sessions } from './sessions.ts'
import { titleOf } from './title.ts'

export const SessionsHandlers = SessionsContract.toLayer(
  Effect.gen(function* () {
    const sessions = yield* Sessions
    const live = yield* LiveSessions
    const store = yield* SessionStore
    const scope = yield* Effect.scope

    /** Prompts that wait in the queue exist nowhere else, so their session stays. */
    const release = Effect.fnUntraced(function* (sessionId: string) {
      yield* sessions.idle(sessionId)
      const { queue = [], phase } = live.find(sessionId)?.state.now ?? {}
      if (phase === 'idle' && queue.length === 0) yield* live.close(sessionId)
    })

    return {
      'sessions.list': () => sessions.list,
      'sessions.get': ({ sessionIds }) => sessions.summaries(sessionIds),
      'sessions.watch': ({ sessionId }) => sessions.watch(sessionId),
      'sessions.create': (request) =>
        Effect.map(sessions.create(request), (record) => ({ ...record, activity: 'idle', elsewhere: false })),
      'sessions.connect': Effect.fnUntraced(function* ({ sessionId }) {
        const { state, attachment } = yield* live.open(sessionId)
        if (state.now.phase === 'idle' && !(yield* store.leasedElsewhere).has(sessionId)) yield* attachment.open
      }),
      'sessions.prompt': ({ sessionId, blocks }) => sessions.prompt(sessionId, blocks),
      'sessions.unqueue': ({ sessionId, promptId }) => Effect.sync(() => live.find(sessionId)?.unqueue(promptId)),
      'sessions.stop': ({ sessionId }) => Effect.sync(() => live.find(sessionId)?.stop('cancelled')),
      'sessions.resumeQueue': ({ sessionId }) => live.find(sessionId)?.resumeQueue ?? Effect.void,
      'sessions.stopAll': () => live.stopAll('cancelled'),
      'sessions.release': ({ sessionId }) => Effect.asVoid(Effect.forkIn(release(sessionId), scope)),
      'sessions.setOption': ({ sessionId, ...choice }) =>
        Effect.flatMap(live.open(sessionId), (session) => setOption(session, choice)),
      'sessions.answer': ({ sessionId, questionId, values }) =>
        Effect.sync(() => live.find(sessionId)?.questions.answer(questionId, values)),
      'sessions.update': ({ sessionId, title, ...flags }) =>
        Effect.asVoid(
          store.update(sessionId, {
            ...Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined)),
            ...(title && { title: titleOf(title), renamed: true }),
          }),
        ),
      'sessions.delete': ({ sessionId }) => sessions.delete(sessionId),
    }
  }),
)
