import { Effect, Stream } from 'effect'
import { WorkspaceContract } from '../../common/contract/workspace.ts'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { existingFolder, Sessions } from '../sessions/index.ts'
import { Tasks, tellOfRewind } from '../tasks/index.ts'
import * as workspace from '../workspace/index.ts'
import { compareRuns, modelsOf } from './compare.ts'
import { createRuns, followUp } from './fan-out.ts'
import { accountFor, handOff } from './hand-off.ts'

export const WorkspaceHandlers = WorkspaceContract.toLayer(
  Effect.gen(function* () {
    const store = yield* SessionStore
    const sessions = yield* Sessions
    const worktrees = yield* workspace.Worktrees
    const tasks = yield* Tasks
    const finder = yield* workspace.FileFinder

    const about =
      <Payload extends { readonly sessionId: string }, A, R>(
        handle: (session: SessionRecord, payload: Payload) => Effect.Effect<A, WeftError, R>,
      ) =>
      (payload: Payload): Effect.Effect<A, WeftError, R> =>
        Effect.flatMap(store.get(payload.sessionId), (session) => handle(session, payload))

    return WorkspaceContract.of({
      'workspace.findFiles': about(({ cwd, project, worktree }, { query }) =>
        Effect.flatMap(workspace.worktreeOf({ worktree }), (own) =>
          finder.find(cwd, query, own?.phase === 'closed' ? project : cwd),
        ),
      ),
      'workspace.inspect': ({ folder }) => Effect.flatMap(existingFolder(folder), workspace.inspectFolder),
      'workspace.remember': ({ folder, ...choices }) =>
        Effect.flatMap(existingFolder(folder), (project) => workspace.rememberPreparation(project, choices)),
      'workspace.checkpointAt': about((session, { item }) => workspace.checkpointAt(session, item)),
      'workspace.watch': ({ sessionId }) => Stream.unwrap(Effect.map(store.get(sessionId), workspace.watchWorkspace)),
      'workspace.changes': about((session, { checkpoint }) => workspace.changesAfter(session, checkpoint)),
      'workspace.patch': Effect.fnUntraced(function* ({ sessionId, from, to, paths }) {
        const { site } = yield* workspace.filesOfTask(yield* workspace.taskOf(sessionId))
        return yield* workspace.patchOf(site, from, to, paths)
      }),
      'workspace.planRewind': about((session, { checkpoint }) => workspace.planRewind(session, checkpoint)),
      'workspace.rewind': about(
        Effect.fnUntraced(function* (session, request) {
          const { undo, label } = yield* workspace.rewind(session, request)
          yield* tellOfRewind(session.id, label, request.paths)
          yield* tasks.refresh([session.id])
          return undo
        }),
      ),
      'workspace.reopen': Effect.fnUntraced(function* ({ sessionId, skipSetup }) {
        const worktree = yield* workspace.requireWorktree(yield* workspace.taskOf(sessionId))
        yield* worktrees.ready(worktree, { skipCommand: skipSetup })
        yield* tasks.refresh([sessionId])
      }),
      'workspace.savedWork': () => workspace.savedWork,
      'workspace.planCommit': about((session) => workspace.planCommit(session)),
      'workspace.commitPatch': about((session, { path }) => workspace.commitPatch(session, path)),
      'workspace.commit': about((session, request) =>
        Effect.tap(workspace.commit(session, request), () => tasks.refresh([session.id])),
      ),
      'workspace.planPush': about((session, { remote }) => workspace.planPush(session, remote)),
      'workspace.push': about(
        Effect.fnUntraced(function* (session, seen) {
          const notes = yield* workspace.push(session, seen)
          // An agent must not stay in a folder that is gone. The next prompt brings both back.
          const task = yield* workspace.taskOf(session.id)
          if (task.worktree?.phase === 'closed') yield* Effect.forEach(task.sessions, (id) => sessions.close(id))
          return notes
        }),
      ),
      'workspace.pullRequest': about((session, request) => workspace.openPullRequest(session, request)),

      'runs.create': (request) =>
        Effect.map(createRuns(request), ({ sessions: made, ...rest }) => ({
          ...rest,
          sessionIds: made.map(({ id }) => id),
        })),
      'runs.models': ({ agent }) => modelsOf(agent),
      'runs.compare': ({ group }) => compareRuns(group),
      'runs.followUp': ({ group, text }) => followUp(group, text),
      'runs.account': about((session, request) => accountFor(session, request)),
      'runs.handOff': about((session, request) => handOff(session, request)),
    })
  }),
)
