import { Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { QueuedPrompt } from '../../common/sessions.ts'
import type { PromptBlock } from '../../common/transcript/index.ts'
import { readView, writeView } from '../history/index.ts'
import { Secrets } from '../settings/index.ts'
import { Database } from '../storage/database.ts'
import type { LiveState } from './live-state.ts'

const KEY = 'queue'

/** The prompts that wait behind a turn. They are stored, since they exist nowhere else. */
export interface PromptQueue {
  add(blocks: readonly PromptBlock[]): Effect.Effect<void, WeftError>
  remove(promptId: string): Effect.Effect<void, WeftError>
}

export const storedQueue = (sessionId: string): Effect.Effect<readonly QueuedPrompt[], WeftError, Database> =>
  Effect.map(readView(KEY, sessionId), (json) => JSON.parse(json ?? '[]'))

export const makePromptQueue = Effect.fnUntraced(function* (sessionId: string, state: LiveState) {
  const database = yield* Database
  const { redactor } = yield* Secrets

  const change = (next: (queue: readonly QueuedPrompt[]) => readonly QueuedPrompt[]): Effect.Effect<void, WeftError> =>
    Effect.suspend(() => {
      const queue = next(state.now.queue)
      state.set({ queue })
      return writeView(KEY, sessionId, queue.length > 0 ? JSON.stringify(redactor.data(queue)) : null)
    }).pipe(Effect.provideService(Database, database))

  const queue: PromptQueue = {
    add: (blocks) => change((waiting) => [...waiting, { id: crypto.randomUUID(), blocks }]),
    remove: (promptId) => change((waiting) => waiting.filter(({ id }) => id !== promptId)),
  }
  return queue
})
