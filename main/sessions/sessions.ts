import { mkdirSync, realpathSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { Context, Effect, Layer } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { AgentNote } from '../../common/turns.ts'
import { Agents } from '../agents/index.ts'
import { type Deletion, SessionStore } from '../history/index.ts'
import { DataFolder, expandHome } from '../storage/data-folder.ts'
import { Workspace } from '../workspace/index.ts'
import { SessionRunners } from './runners.ts'
import { makeSessionTurns, type SessionTurns } from './session-turns.ts'
import { makeViews, type SessionViews } from './views.ts'

export type NewSession = Pick<SessionRecord, 'agent'> &
  Partial<Pick<SessionRecord, 'cwd' | 'project' | 'worktree' | 'group' | 'preset' | 'choices' | 'title'>> & {
    /** For the agent, ahead of the first prompt. */
    readonly notes?: readonly AgentNote[]
  }

export function existingFolder(path: string | undefined): Effect.Effect<string, WeftError> {
  if (!path) return Effect.fail(new WeftError({ message: 'Choose a folder for the session.' }))
  const folder = resolve(expandHome(path))
  return Effect.try(() => realpathSync(folder)).pipe(
    Effect.filterOrFail((real) => statSync(real).isDirectory()),
    Effect.mapError(() => new WeftError({ message: `There is no folder ${folder}.` })),
  )
}

export class Sessions extends Context.Service<
  Sessions,
  SessionViews &
    SessionTurns & {
      /** Stores a session. Its agent starts with the first prompt. */
      create(request: NewSession): Effect.Effect<SessionRecord, WeftError>
      /** Stops any turn and lets go of the agent. The next prompt brings it back. */
      close(id: string): Effect.Effect<void>
      delete(id: string, options?: Deletion): Effect.Effect<void, WeftError>
    }
>()('weft/Sessions') {
  static readonly layer = Layer.effect(
    Sessions,
    Effect.gen(function* () {
      const agents = yield* Agents
      const data = yield* DataFolder
      const runners = yield* SessionRunners
      const store = yield* SessionStore
      const workspace = yield* Workspace

      const create = Effect.fnUntraced(function* ({ title = '', notes, ...request }: NewSession) {
        const { demo } = yield* agents.require(request.agent)
        // The tour edits and runs things by script, so it never gets a folder of the user's.
        const sample = demo ? data.path('tour') : undefined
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
        yield* store.create(record, notes)
        return record
      })

      const turns = yield* makeSessionTurns

      return Sessions.of({
        ...(yield* makeViews),
        ...turns,
        create,
        close: (id) => runners.close(id),
        delete: Effect.fnUntraced(
          function* (id, options) {
            yield* turns.stop(id)
            yield* runners.close(id)
            const record = yield* store.get(id)
            yield* store.lease(id)
            yield* agents.forget(record)
            yield* workspace.forget(record)
            yield* store.delete(id, options)
          },
          Effect.scoped,
          Effect.uninterruptible,
        ),
      })
    }),
  )
}
