import { Effect, Stream } from 'effect'
import type { Blame } from '../../common/blame.ts'
import { BlameContract } from '../../common/contract/blame.ts'
import { locate } from '../files/index.ts'
import { SessionStore } from '../history/index.ts'
import { Sessions } from '../sessions/index.ts'
import { filesOfTask, inStore, taskOf } from '../workspace/index.ts'
import { blameFile, blameText } from './blame.ts'
import { readBlobs } from './blobs.ts'
import { recordTurns } from './record.ts'

/** The window shows only the start of a prompt. */
const PROMPT_LENGTH = 300

const shortened = ({ authors, lines }: Blame): Blame => ({
  authors: authors.map((author) => ({ ...author, prompt: author.prompt.slice(0, PROMPT_LENGTH) })),
  lines,
})

export const BlameHandlers = BlameContract.toLayer(
  Effect.gen(function* () {
    const sessions = yield* SessionStore
    // Each turn is recorded as it ends, so that blame seldom has to wait for that.
    yield* (yield* (yield* Sessions).turnEvents).pipe(
      Stream.filter(({ type }) => type === 'ended'),
      Stream.runForEach(() => Effect.ignore(recordTurns())),
      Effect.forkScoped,
    )
    return {
      'blame.file': Effect.fnUntraced(function* ({ sessionId, path }) {
        return shortened(yield* blameFile(locate(yield* sessions.get(sessionId), path).path))
      }),
      'blame.snapshot': Effect.fnUntraced(function* ({ sessionId, snapshot, path }) {
        const { site } = yield* filesOfTask(yield* taskOf(sessionId))
        const [text = ''] = (yield* readBlobs((...call) => inStore(site, ...call), [`${snapshot}:${path}`])).values()
        return shortened(yield* blameText(site.root, path, text))
      }),
    }
  }),
)
