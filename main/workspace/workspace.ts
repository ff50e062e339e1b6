import { existsSync, realpathSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Context, Effect, FiberMap, Layer } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { FileChange } from '../../common/transcript/index.ts'
import { Secrets } from '../settings/index.ts'
import { type Notice, overlapNotices } from './checkpoints/overlap.ts'
import { followSwitch, type Head, headOf } from './checkpoints/branch-switch.ts'
import { beginSpan, endSpan } from './checkpoints/record.ts'
import { lastSpanBeside } from './checkpoints/rows.ts'
import { CLOCK_TICK_MS, withSlashes } from './disk.ts'
import { forgetSession } from './forget.ts'
import { misspeltSince } from './git/repository.ts'
import { Sites } from './sites.ts'
import { describeEdits, withPatches } from './snapshots/diff.ts'
import { isWarm, metMisspelt, takeSnapshot } from './snapshots/snapshot.ts'
import { makeUpkeep } from './store-upkeep.ts'
import { Checks } from './tasks/checks.ts'
import { filesOfSession, type TaskFiles } from './tasks/files.ts'
import { beginWork } from './tasks/new-turn.ts'
import { taskOf } from './tasks/rows.ts'
import { headline, listed } from './wording.ts'
import { nestFlatBranch } from './worktrees/renaming.ts'
import { worktreeOf } from './worktrees/rows.ts'
import { Worktrees } from './worktrees/worktrees.ts'

export interface TurnChanges {
  /** Paths are relative to the session's folder. */
  readonly files: readonly FileChange[]
  readonly notices: readonly Notice[]
}

interface OpenTurn extends TaskFiles {
  readonly head: Head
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

const filesOf = Effect.fnUntraced(function* (session: SessionRecord) {
  return yield* filesOfSession(yield* taskOf(session.id), session)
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
  const { site } = turn
  const {
    before,
    after,
    edits,
    notices: switched,
  } = yield* Effect.gen(function* () {
    const head = yield* headOf(site)
    const start = yield* followSwitch(turn, turn, head)
    return { ...start, ...(yield* endSpan(site, { id: turn.id, before: start.before }, head.commit)) }
  }).pipe((yield* Sites).reading(site))
  const notices = [...switched, ...(yield* missedIn(turn)).notices]
  if (edits.length === 0) return { files: [], notices }
  const described = (yield* describeEdits(site, before, after, edits)).slice(0, LISTED_FILES)
  const folder = existsSync(session.cwd) ? realpathSync(session.cwd) : session.cwd
  const local = (path: string): string => withSlashes(relative(folder, join(site.root, path)))
  const files = (yield* withPatches(site, before, after, described)).map((file) => ({
    ...file,
    path: local(file.path),
    ...(file.from !== undefined && { from: local(file.from) }),
  }))
  return { files, notices: [...notices, ...(turn.worktree ? [] : yield* overlapNotices(site.root, turn.id))] }
})

const make = Effect.gen(function* () {
  const sites = yield* Sites
  const worktrees = yield* Worktrees
  const checks = yield* Checks
  const { redactor } = yield* Secrets
  const context =
    yield* Effect.context<
      Effect.Services<ReturnType<typeof forgetSession | typeof changesIn | typeof beginWork | typeof nestFlatBranch>>
    >()
  const turns = new Map<string, OpenTurn | TurnChanges>()
  const upkeep = yield* makeUpkeep
  const warmUps = yield* FiberMap.make<string>()

  const ready = Effect.fnUntraced(function* (session: SessionRecord) {
    const worktree = yield* worktreeOf(session)
    if (worktree) yield* worktrees.ready(worktree)
  }, Effect.provide(context))

  /** A work tree's first snapshot is its slowest, so it is taken while the agent starts. */
  const warmUp = Effect.fnUntraced(
    function* (session: SessionRecord) {
      const { site } = yield* filesOf(session)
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
    const files = yield* Effect.orElseSucceed(filesOf(session), () => undefined)
    const startedAt = Date.now()
    if (!files) return NOTHING
    const { site } = files
    return yield* Effect.gen(function* () {
      // Starting a program blocks for milliseconds, so the snapshot's slower git gets to start first.
      const readHead = Effect.andThen(Effect.yieldNow, headOf(site))
      const [before, head] = yield* Effect.all([takeSnapshot(site), readHead], { concurrency: 2 })
      const label = headline(redactor.text(text.slice(0, 2000)))
      const id = yield* beginSpan(site, { sessionId: session.id, kind: 'turn', item, label, before })
      return { ...files, head, before, id, startedAt }
    }).pipe(
      sites.reading(site),
      Effect.catch(({ message }) => Effect.succeed(warning('This turn has no checkpoint', message))),
    )
  }, Effect.provide(context))

  return Workspace.of({
    ready: Effect.fnUntraced(function* (session) {
      yield* ready(session)
      yield* Effect.catch(nestFlatBranch(session), ({ message }) =>
        Effect.logWarning(`The branch of ${session.cwd} keeps its name: ${message}`),
      )
      yield* FiberMap.run(warmUps, session.id, warmUp(session), { onlyIfMissing: true })
    }, Effect.provide(context)),
    beforeTurn: Effect.fnUntraced(
      function* (session, prompt) {
        sites.turns.add(session.id)
        // What a check writes could not be told from the agent's work.
        yield* checks.stop((yield* taskOf(session.id)).id)
        yield* ready(session)
        yield* beginWork(session, redactor.text(prompt.text.slice(0, 2000)))
        turns.set(session.id, yield* checkpoint(session, prompt))
      },
      (effect, session) => Effect.onError(effect, () => Effect.sync(() => sites.turns.delete(session.id))),
      Effect.provide(context),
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
    recoverTurn: Effect.fnUntraced(
      function* (session) {
        const files = yield* filesOf(session)
        const span = yield* lastSpanBeside(session.id, files.site.root)
        if (span?.sessionId !== session.id || span.kind !== 'turn' || span.after !== null) return NOTHING
        return yield* changesIn(session, { ...files, ...span, head: {} })
      },
      Effect.orElseSucceed(() => NOTHING),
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
    /** Ends the checkpoint of a turn that Weft was killed in, if the session has one. */
    recoverTurn(session: SessionRecord): Effect.Effect<TurnChanges>
    /** Call it before the session is deleted. */
    forget(session: SessionRecord): Effect.Effect<void>
  }
>()('weft/Workspace') {
  static readonly layer = Layer.effect(Workspace, make)
}
