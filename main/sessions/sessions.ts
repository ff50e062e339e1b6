import { mkdirSync, realpathSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { Context, Effect, Layer } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { PromptBlock } from '../../common/transcript/index.ts'
import { Agents } from '../agents/index.ts'
import { SessionStore } from '../history/index.ts'
import { DataFolder, expandHome } from '../storage/data-folder.ts'
import { Workspace } from '../workspace/index.ts'
import { LiveSessions } from './live-sessions.ts'
import { makeViews, type SessionViews } from './views.ts'

/** Agents built on the ACP SDK drop the whole connection at a message of 32 MiB. */
const MAX_PROMPT_BYTES = 30 * 2 ** 20

export type NewSession = Pick<SessionRecord, 'agent'> &
  Partial<Pick<SessionRecord, 'cwd' | 'project' | 'worktree' | 'group' | 'preset' | 'choices' | 'handoff' | 'title'>>

export function existingFolder(path: string | undefined): Effect.Effect<string, WeftError> {
  if (!path) return Effect.fail(new WeftError({ message: 'Choose a folder for the session.' }))
  const folder = resolve(expandHome(path))
  return Effect.try(() => realpathSync(folder)).pipe(
    Effect.filterOrFail((real) => statSync(real).isDirectory()),
    Effect.mapError(() => new WeftError({ message: `There is no folder ${folder}.` })),
  )
}

function faultOf(blocks: readonly PromptBlock[]): string | undefined {
  if (blocks.every((block) => block.type === 'text' && !block.text.trim())) return 'The prompt is empty.'
  return Buffer.byteLength(JSON.stringify(blocks)) > MAX_PROMPT_BYTES
    ? 'The prompt and its attachments are larger than 30 MiB.'
    : undefined
}

export class Sessions extends Context.Service<
  Sessions,
  SessionViews & {
    /** Stores a session. Its agent starts with the first prompt. */
    create(request: NewSession): Effect.Effect<SessionRecord, WeftError>
    /** Succeeds once the prompt is in the journal, or in the queue behind a running turn. */
    prompt(id: string, blocks: readonly PromptBlock[]): Effect.Effect<void, WeftError>
    /** Waits until this process runs no turn in the session. */
    idle(id: string): Effect.Effect<void>
    /** Stops any turn and lets go of the agent. The next prompt brings it back. */
    close(id: string): Effect.Effect<void>
    delete(id: string): Effect.Effect<void, WeftError>
  }
>()('weft/Sessions') {
  static readonly layer = Layer.effect(
    Sessions,
    Effect.gen(function* () {
      const agents = yield* Agents
      const data = yield* DataFolder
      const live = yield* LiveSessions
      const store = yield* SessionStore
      const workspace = yield* Workspace

      const create = Effect.fnUntraced(function* ({ title = '', ...request }: NewSession) {
        yield* agents.require(request.agent)
        // The tour edits and runs things by script, so it never gets a folder of the user's.
        const sample = request.agent === 'tour' ? data.path('tour') : undefined
        if (sample) mkdirSync(sample, { recursive: true })
        const cwd = sample ?? (request.worktree ? request.cwd : undefined) ?? (yield* existingFolder(request.cwd))
        const place = sample ? { cwd, project: cwd, worktree: undefined } : { cwd, project: request.project ?? cwd }
        const now = Date.now()
        const record = {
          ...request,
          ...place,
          id: crypto.randomUUID(),
          title,
          renamed: false,
          createdAt: now,
          updatedAt: now,
          pinned: false,
          archived: false,
          unread: false,
        }
        yield* store.create(record)
        return record
      })

      return Sessions.of({
        ...(yield* makeViews),
        create,
        prompt(id, blocks) {
          const message = faultOf(blocks)
          return message
            ? Effect.fail(new WeftError({ message }))
            : Effect.flatMap(live.open(id), (session) => session.prompt(blocks))
        },
        idle: (id) => Effect.suspend(() => live.find(id)?.idle ?? Effect.void),
        close: (id) => live.close(id),
        delete: Effect.fnUntraced(
          function* (id) {
            yield* live.close(id)
            const record = yield* store.get(id)
            yield* store.lease(id)
            yield* agents.forget(record)
            yield* workspace.forget(record)
            yield* store.delete(id)
          },
          Effect.scoped,
          Effect.uninterruptible,
        ),
      })
    }),
  )
}
