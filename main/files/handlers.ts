import { Effect, Stream } from 'effect'
import { FilesContract } from '../../common/contract/files.ts'
import { SessionStore } from '../history/index.ts'
import { locate } from './locate.ts'
import { readContent, versionOf } from './read.ts'

/** A watcher would miss a file that is replaced along with its folder, as when a worktree comes back. */
const LOOK_EVERY = '1 second'

export const FilesHandlers = FilesContract.toLayer(
  Effect.gen(function* () {
    const sessions = yield* SessionStore
    return {
      'files.watch': Effect.fnUntraced(function* ({ sessionId, path }) {
        const session = yield* sessions.get(sessionId)
        return Stream.tick(LOOK_EVERY).pipe(
          Stream.mapEffect(() => Effect.promise(() => versionOf(locate(session, path).path))),
          Stream.changes,
          Stream.map(() => locate(session, path)),
          Stream.mapEffect((file) => Effect.promise(async () => ({ ...file, content: await readContent(file.path) }))),
        )
      }, Stream.unwrap),
    }
  }),
)
