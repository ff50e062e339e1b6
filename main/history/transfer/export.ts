import { Effect, Option, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { ExportFormat } from '../../../common/history.ts'
import { Journal } from '../journal/journal.ts'
import { SessionStore } from '../sessions/session-store.ts'
import { breathe, withinSlice } from '../slices.ts'
import { markdownDocument } from './markdown.ts'
import { sessionFile } from './session-file.ts'

const inSlices = (pieces: Iterator<string>): Stream.Stream<string> =>
  Stream.paginate(undefined, () =>
    Effect.map(breathe, () => {
      let text = ''
      const more = withinSlice(() => {
        const piece = pieces.next()
        if (!piece.done) text += piece.value
        return !piece.done
      })
      return [[text], more ? Option.some(undefined) : Option.none()] as const
    }),
  )

export const exportSession = (
  sessionId: string,
  format: ExportFormat,
): Stream.Stream<string, WeftError, Journal | SessionStore> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const sessions = yield* SessionStore
      const journal = yield* Journal
      const record = yield* sessions.get(sessionId)
      if (format === 'json') return sessionFile(record, yield* sessions.controls(sessionId), journal.entries(sessionId))
      const document =
        format === 'md' ? markdownDocument : (yield* Effect.promise(() => import('./html.ts'))).htmlDocument
      return inSlices(document(record, yield* journal.items(sessionId)))
    }),
  )
