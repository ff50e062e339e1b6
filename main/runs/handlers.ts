import { Effect, Stream } from 'effect'
import { WorkspaceContract } from '../../common/contract/workspace.ts'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { existingFolder, Sessions } from '../sessions/index.ts'
import { Secrets } from '../settings/index.ts'
import * as workspace from '../workspace/index.ts'
import { compareRuns, modelsOf } from './compare.ts'
import { createRuns, followUp } from './fan-out.ts'
import { accountFor, handOff } from './hand-off.ts'

export const WorkspaceHandlers = WorkspaceContract.toLayer(
  Effect.gen(function* () {
    const store = yield* SessionStore
    const sessions = yield* Sessions
    const worktrees = yield* workspace.Worktrees
    const finder = yield* workspace.FileFinder
    const { redactor } = yield* Secrets

    const about =
      <Payload extends { readonly sessionId: string }, A, R>(
        handle: (session: SessionRecord, payload: Payload) => Effect.Effect<A, WeftError, R>,
      ) =>
      (payload: Payload): Effect.Effect<A, WeftError, R> =>
        Effect.flatMap(store.get(payload.sessionId), (session) => handle(session, payload))

    /** An agent must not stay in a folder that is gone. The next prompt brings both back. */
    const letGoIfClosed = Effect.fnUntraced(function* (session: SessionRecord) {
      const worktree = yield* workspace.worktreeOf(session)
      if (worktree?.phase === 'closed') yield* Effect.forEach(worktree.sessions, (id) => sessions.close(id))
    })

    /** The agent remembers the files as it left them, so its next prompt says what became of them. */
    const tellAgent = (session: SessionRecord, paths: readonly string[]): Effect.Effect<unknown, WeftError> => {
      const note = `The user has put these files back to an earlier state, so read them again before you rely on them: ${workspace.abridge(paths.join(', '), 2000)}`
      return sessions.note(session.id, note)
    }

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
      'workspace.changes': about((session, { checkpoint }) => workspace.changesOf(session, checkpoint)),
      'workspace.patch': about((session, { from, to, paths }) =>
        workspace.filesOfSession(session).pipe(
          Effect.flatMap(({ site }) => workspace.patchOf(site, from, to, paths)),
          Effect.map((patch) => redactor.text(patch)),
        ),
      ),
      'workspace.planRewind': about((session, { checkpoint }) => workspace.planRewind(session, checkpoint)),
      'workspace.rewind': about((session, request) =>
        Effect.tap(workspace.rewind(session, request), ({ own }) =>
          own ? tellAgent(session, request.paths) : Effect.void,
        ).pipe(Effect.map(({ undo }) => undo)),
      ),
      'workspace.reopen': about((session, { skipSetup }) =>
        Effect.flatMap(workspace.requireWorktree(session), ({ root }) => worktrees.ready(root, skipSetup)),
      ),
      'workspace.check': about((session, { command }) => worktrees.check(session, command)),
      'workspace.stopCheck': about((session) =>
        Effect.flatMap(workspace.requireWorktree(session), ({ root }) => worktrees.stopCheck(root)),
      ),
      'workspace.keep': about((session) => Effect.tap(workspace.keep(session), () => letGoIfClosed(session))),
      'workspace.discard': about(
        Effect.fnUntraced(function* (session) {
          const { root, sessions: ids } = yield* workspace.requireWorktree(session)
          yield* Effect.forEach(ids, (id) => sessions.close(id))
          return yield* worktrees.close(root, 'discarded')
        }),
      ),
      'workspace.savedWork': () => workspace.savedWork,
      'workspace.planCommit': about((session) => workspace.planCommit(session)),
      'workspace.commitPatch': about((session, { path }) =>
        Effect.map(workspace.commitPatch(session, path), (patch) => redactor.text(patch)),
      ),
      'workspace.commit': about((session, request) => workspace.commit(session, request)),
      'workspace.planPush': about((session, { remote }) => workspace.planPush(session, remote)),
      'workspace.push': about((session, seen) =>
        Effect.tap(workspace.push(session, seen), () => letGoIfClosed(session)),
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
