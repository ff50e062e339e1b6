import { existsSync, realpathSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Context, Effect, FiberMap, Layer } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { FileChange } from '../../common/transcript/index.ts'
import { Secrets } from '../settings/index.ts'
import { type Notice, overlapNotices } from './checkpoints/overlap.ts'
import { endSpan } from './checkpoints/record.ts'
import { openSpan } from './checkpoints/rows.ts'
import { CLOCK_TICK_MS, withSlashes } from './disk.ts'
import { forgetSession } from './forget.ts'
import { misspeltSince } from './git/repository.ts'
import { filesOfSession } from './session-files.ts'
import { Sites } from './sites.ts'
import { describeEdits, withPatches } from './snapshots/diff.ts'
import { isWarm, metMisspelt, takeSnapshot } from './snapshots/snapshot.ts'
import type { Site } from './snapshots/store.ts'
import { makeUpkeep } from './store-upkeep.ts'
import { headline, listed } from './wording.ts'
import { updateWorktree, worktreeOf } from './worktrees/rows.ts'
import { Worktrees } from './worktrees/worktrees.ts'

export interface TurnChanges {
  /** Paths are relative to the session's folder. */
  readonly files: readonly FileChange[]
  readonly notices: readonly Notice[]
}

interface OpenTurn {
  readonly site: Site
  readonly id: number
  readonly before: string
  readonly startedAt: number
}

const NOTHING: TurnChanges = { files: [], notices: [] }
const LISTED_FILES = 5000

const warning = (title: string, description: string): TurnChanges => ({
  files: [],
  notices: [{ kind: 'notice', severity: 'warning', title, description }],
})

const missedIn = Effect.fnUntraced(function* ({ site, startedAt }: OpenTurn) {
  const names = metMisspelt(site) ? yield* misspeltSince(site, startedAt - CLOCK_TICK_MS) : []
  if (names.length === 0) return NOTHING
  return warning(
    'Checkpoints leave out files whose names are not UTF-8',
    `Changes to ${listed(names)} cannot be shown, rewound or kept. Rename such a file to have it covered.`,
  )
})

const changesIn = Effect.fnUntraced(function* (session: SessionRecord, turn: OpenTurn) {
  const { site, before } = turn
  const { after, edits } = yield* (yield* Sites).reading(site)(endSpan(site, turn))
  const missed = yield* missedIn(turn)
  if (edits.length === 0) return missed
  const described = (yield* describeEdits(site, before, after, edits)).slice(0, LISTED_FILES)
  const folder = existsSync(session.cwd) ? realpathSync(session.cwd) : session.cwd
  const local = (path: string): string => withSlashes(relative(folder, join(site.root, path)))
  const files = (yield* withPatches(site, before, after, described)).map((file) => ({
    ...file,
    path: local(file.path),
    ...(file.from !== undefined && { from: local(file.from) }),
  }))
  if (site.root === site.origin)
    return { files, notices: [...missed.notices, ...(yield* overlapNotices(site.root, turn.id))] }
  // The last check says nothing about the files as they are now.
  yield* updateWorktree(site.root, { check: undefined, snapshots: { final: undefined } })
  return { ...missed, files }
})

const make = Effect.gen(function* () {
  const sites = yield* Sites
  const worktrees = yield* Worktrees
  const { redactor } = yield* Secrets
  const context = yield* Effect.context<Effect.Services<ReturnType<typeof forgetSession | typeof changesIn>>>()
  const turns = new Map<string, OpenTurn | TurnChanges>()
  const upkeep = yield* makeUpkeep
  const warmUps = yield* FiberMap.make<string>()

  const ready = Effect.fnUntraced(function* (session: SessionRecord) {
    const worktree = yield* worktreeOf(session)
    if (worktree) yield* worktrees.ready(worktree.root)
  }, Effect.provide(context))

  /** A work tree's first snapshot is its slowest, so it is taken while the agent starts. */
  const warmUp = Effect.fnUntraced(
    function* (session: SessionRecord) {
      const { site } = yield* filesOfSession(session)
      if (!isWarm(site)) yield* sites.reading(site)(takeSnapshot(site))
    },
    (effect) => Effect.ignore(effect),
    Effect.provide(context),
  )

  const checkpoint = Effect.fnUntraced(function* (
    session: SessionRecord,
    { item, text }: { item: number; text: string },
  ) {
    // A folder with no git features has no checkpoints, and the Changes panel says why.
    const site = (yield* Effect.orElseSucceed(filesOfSession(session), () => undefined))?.site
    const startedAt = Date.now()
    if (!site) return NOTHING
    return yield* Effect.gen(function* () {
      const before = yield* takeSnapshot(site)
      const label = headline(redactor.text(text.slice(0, 2000)))
      const id = yield* openSpan(site, { sessionId: session.id, kind: 'turn', item, label, before })
      return { site, before, id, startedAt }
    }).pipe(
      sites.reading(site),
      Effect.catch(({ message }) => Effect.succeed(warning('This turn has no checkpoint', message))),
    )
  }, Effect.provide(context))

  return Workspace.of({
    ready: (session) =>
      Effect.andThen(
        ready(session),
        Effect.asVoid(FiberMap.run(warmUps, session.id, warmUp(session), { onlyIfMissing: true })),
      ),
    beforeTurn: Effect.fnUntraced(
      function* (session, prompt) {
        sites.turns.add(session.id)
        // What a check writes could not be told from the agent's work.
        if (session.worktree) yield* worktrees.stopCheck(session.worktree.root)
        yield* ready(session)
        turns.set(session.id, yield* checkpoint(session, prompt))
      },
      (effect, session) => Effect.onError(effect, () => Effect.sync(() => sites.turns.delete(session.id))),
    ),
    afterTurn: (session) =>
      Effect.suspend(() => {
        const turn = turns.get(session.id) ?? NOTHING
        turns.delete(session.id)
        return 'site' in turn
          ? Effect.tap(changesIn(session, turn), () => upkeep.tidy(turn.site))
          : Effect.succeed(turn)
      }).pipe(
        Effect.catch(({ message }) => Effect.succeed(warning("This turn's changes could not be read", message))),
        Effect.ensuring(Effect.sync(() => sites.turns.delete(session.id))),
        Effect.provide(context),
      ),
    forget: Effect.fnUntraced(
      function* (session) {
        yield* FiberMap.remove(warmUps, session.id)
        const site = yield* forgetSession(session)
        if (site) yield* upkeep.sweep(site)
      },
      Effect.catch(({ message }) => Effect.logWarning(`A deleted session's files stay as they are: ${message}`)),
      Effect.provide(context),
    ),
  })
})

/** What a session's life means for its files. */
export class Workspace extends Context.Service<
  Workspace,
  {
    /** Waits until an agent can work in the session's folder: a worktree is brought back and set up. */
    ready(session: SessionRecord): Effect.Effect<void, WeftError>
    /** Gets ready, and takes a checkpoint for the prompt at index `item`. A failed checkpoint is reported after the turn. */
    beforeTurn(session: SessionRecord, prompt: { item: number; text: string }): Effect.Effect<void, WeftError>
    /** Must follow every `beforeTurn` that succeeded. */
    afterTurn(session: SessionRecord): Effect.Effect<TurnChanges>
    /** Call it before the session is deleted. */
    forget(session: SessionRecord): Effect.Effect<void>
  }
>()('weft/Workspace') {
  static readonly layer = Layer.effect(Workspace, make)
}
