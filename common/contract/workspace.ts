import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import { Preset } from '../rules.ts'
import type { Choice } from '../transcript/index.ts'
import type {
  ChangeSet,
  Checkpoint,
  CommitPlan,
  FolderInfo,
  FoundFile,
  PushPlan,
  RewindPlan,
  RunSummary,
  SavedWork,
  WorkspaceState,
} from '../workspace.ts'
import { call, feed, nothing, ObjectId, result } from './declare.ts'

const { String, NonEmptyString, Int, Boolean, NonEmptyArray, Struct, optional } = Schema
const sessionId = String

/** One session for each run. Several runs form a group, which can be compared. */
export const RunsRequest = Struct({
  folder: String,
  runs: Schema.Array(
    Struct({ agent: String, choices: optional(Schema.Record(String, Schema.Union([String, Boolean]))) }),
  ),
  /** Gives each run a worktree. With no `base` it starts from the folder's present state, uncommitted work included. */
  worktree: optional(Struct({ branch: optional(String), base: optional(String) })),
  preset: optional(Preset),
  /** What the runs are for, such as the first prompt. Sessions and branches are named after it. */
  topic: optional(String),
})
export type RunsRequest = typeof RunsRequest.Type

export const WorkspaceContract = RpcGroup.make(
  /** The best matches for an @-mention. */
  call('workspace.findFiles', { sessionId, query: String }, result<readonly FoundFile[]>()),
  call('workspace.inspect', { folder: String }, result<FolderInfo>()),
  /** Saves choices for a project's worktrees in the settings. */
  call(
    'workspace.remember',
    {
      folder: String,
      copy: optional(Schema.Array(NonEmptyString)),
      setup: optional(String),
      check: optional(String),
      checkAfterTurn: optional(Schema.Literals(['off', 'run', 'mend'])),
      checkOutside: optional(Boolean),
      reviewer: optional(String),
    },
    nothing,
  ),
  /** The checkpoint of the turn that the prompt at `item` began. */
  call('workspace.checkpointAt', { sessionId, item: Int }, result<Checkpoint>()),
  feed('workspace.watch', { sessionId }, result<WorkspaceState>()),
  /** What changed after one checkpoint. */
  call('workspace.changes', { sessionId, checkpoint: Int }, result<ChangeSet>()),
  /** The unified diff of one file of a change set. A renamed file has two paths. */
  call('workspace.patch', { sessionId, from: ObjectId, to: ObjectId, paths: NonEmptyArray(String) }, result<string>()),
  call('workspace.planRewind', { sessionId, checkpoint: Int }, result<RewindPlan>()),
  /** Refused if one of `paths` differs from the plan's snapshot, `seen`. Gives the checkpoint that undoes it. */
  call(
    'workspace.rewind',
    { sessionId, checkpoint: Int, seen: ObjectId, paths: NonEmptyArray(String) },
    result<number>(),
  ),
  /** Brings a closed worktree back, or tries a failed set-up again. */
  call('workspace.reopen', { sessionId, skipSetup: optional(Boolean) }, nothing),
  /** What deleted sessions left under `worktrees/`, newest first. */
  call('workspace.savedWork', {}, result<readonly SavedWork[]>()),
  call('workspace.planCommit', { sessionId }, result<CommitPlan>()),
  /** What committing one file would record. */
  call('workspace.commitPatch', { sessionId, path: String }, result<string>()),
  /** Gives the new commit's short id. */
  call(
    'workspace.commit',
    { sessionId, message: NonEmptyString, seen: ObjectId, paths: NonEmptyArray(String) },
    result<string>(),
  ),
  call('workspace.planPush', { sessionId, remote: optional(String) }, result<PushPlan>()),
  /** Pushes the plan's `head`, and nothing newer. Gives notes for the user. */
  call('workspace.push', { sessionId, remote: String, head: ObjectId }, result<readonly string[]>()),
  /** Gives the pull request's address. */
  call('workspace.pullRequest', { sessionId, title: NonEmptyString, body: String }, result<string>()),

  call(
    'runs.create',
    RunsRequest.fields,
    result<{ readonly sessionIds: readonly string[]; readonly group?: string; readonly notes: readonly string[] }>(),
  ),
  /** The models that an agent offered when it last ran, and the config option that picks one. */
  call(
    'runs.models',
    { agent: String },
    result<{ readonly optionId: string; readonly choices: readonly Choice[] } | null>(),
  ),
  call('runs.compare', { group: String }, result<readonly RunSummary[]>()),
  /** Sends a prompt to every run of the group that has not been discarded. Gives those that refused it. */
  call(
    'runs.followUp',
    { group: String, text: NonEmptyString },
    result<readonly { readonly sessionId: string; readonly message: string }[]>(),
  ),
  /** A bounded account of the conversation, up to the end of the turn that holds `item`, or of its changes for a review. */
  call('runs.account', { sessionId, item: optional(Int), review: optional(Boolean) }, result<string>()),
  /** Makes a session that carries `account`, and gives its id. A fork may have a worktree with the files as they were then. */
  call(
    'runs.handOff',
    {
      sessionId,
      agent: String,
      account: String,
      purpose: Schema.Literals(['continue', 'fork', 'review']),
      item: optional(Int),
      worktree: optional(Boolean),
    },
    result<string>(),
  ),
)
