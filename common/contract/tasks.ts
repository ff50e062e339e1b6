import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { Draft, FileSides, LandResult, Task, TaskCheck } from '../tasks.ts'
import type { ChangeSet, KeepResult } from '../workspace.ts'
import { call, feed, nothing, ObjectId, result } from './declare.ts'

const { String, NonEmptyString, Boolean, NonEmptyArray, Literals, optional } = Schema
/** A task's id, or that of one of its sessions. */
const id = String

export const TasksContract = RpcGroup.make(
  /** The unfinished tasks and those that finished lately, newest first. What was last known comes at once. */
  feed('tasks.watch', {}, result<readonly Task[]>()),
  /** One task, however old. */
  feed('tasks.watchOne', { id }, result<Task>()),
  /** Reads the tasks' files again, as when the window gets the focus. New commits are seen without it. */
  call('tasks.refresh', { id: optional(id) }, nothing),

  /** The task's own work; with `since`, the `to` of an earlier answer, only what has changed after that. */
  call('tasks.changes', { id, since: optional(ObjectId) }, result<ChangeSet>()),
  /** `oldPath` is a renamed file's `from`. */
  call(
    'tasks.file',
    { id, from: ObjectId, to: ObjectId, path: String, oldPath: optional(String) },
    result<FileSides>(),
  ),
  /**
   * Takes back the changed lines that lie within `lines` of the file as `to` has it, counted from 1, or with no `lines`
   * the whole file. Gives the checkpoint that undoes it.
   */
  call(
    'tasks.revert',
    {
      id,
      from: ObjectId,
      to: ObjectId,
      path: String,
      oldPath: optional(String),
      lines: optional(Schema.Struct({ start: Schema.Int, count: Schema.Int })),
    },
    result<number>(),
  ),

  /** Runs the project's check. A `command` is saved as that. */
  call('tasks.check', { id, command: optional(NonEmptyString) }, result<TaskCheck>()),
  /** Stops the task's check, or takes it out of the queue to land. */
  call('tasks.stop', { id }, nothing),
  /** Sends the failed check to the task's agent, and runs it again after that turn. */
  call('tasks.mend', { id }, nothing),

  /**
   * Lands tasks in that order, and answers when the last is done. It goes on if the window closes. `message` and `target`
   * are saved with each task. With `keepCommits` the branch is merged, and not made into one commit.
   */
  call(
    'tasks.land',
    {
      ids: NonEmptyArray(id),
      message: optional(NonEmptyString),
      target: optional(NonEmptyString),
      keepCommits: optional(Boolean),
    },
    result<readonly LandResult[]>(),
  ),
  /** Takes a landed or kept task's work out again. The task is then ready. Gives notes for the user. */
  call('tasks.undo', { id }, result<readonly string[]>()),
  /** Commits the work and brings the target into the worktree. Gives the files that now hold conflict markers. */
  call('tasks.update', { id }, result<readonly string[]>()),
  /** Sends the conflict markers in the task's files to its agent, with both intents. */
  call('tasks.resolve', { id }, nothing),
  /**
   * Applies the work to the user's folder, uncommitted. With `resolve`, a conflict is brought into the worktree as markers
   * for the user or the agent; once the agent has resolved it, the work is kept.
   */
  call('tasks.keep', { id, resolve: optional(Literals(['agent', 'user'])) }, result<KeepResult>()),
  /** Cleans the worktree up. Its work comes back with `workspace.reopen`. Gives notes for the user. */
  call('tasks.discard', { id }, result<readonly string[]>()),

  /** The message that Land would use now. It asks no agent. */
  call('tasks.message', { id }, result<string>()),
  /** Has the task's agent write the text, outside the conversation. A commit message is saved for Land. */
  call('tasks.draft', { id, kind: Literals(['commit', 'pull-request']) }, result<Draft>()),
  /** Points the task, and all others of its project, at the place to which the project's folder was moved. */
  call('tasks.relocate', { id, folder: String }, nothing),
)
