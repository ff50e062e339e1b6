import { Effect, Stream } from 'effect'
import { TasksContract } from '../../common/contract/tasks.ts'
import { hasWork, type Task } from '../../common/tasks.ts'
import { existingFolder } from '../sessions/index.ts'
import { authorOf, changesOf, relocate, revert, sidesOf, taskOf } from '../workspace/index.ts'
import { draft } from './draft.ts'
import { messageFor } from './message.ts'
import { Tasks } from './tasks.ts'
import { tellOfRewind } from './telling.ts'

/** A list of fifty tasks is sent often, so it has only the end of each check's output. */
const LISTED_OUTPUT = 4000

const inBrief = (task: Task): Task => ({
  ...task,
  check: task.check && { ...task.check, output: task.check.output.slice(-LISTED_OUTPUT) },
})

export const TasksHandlers = TasksContract.toLayer(
  Effect.gen(function* () {
    const tasks = yield* Tasks
    const listed = Stream.map(tasks.watch, (all) => all.filter(hasWork).map(inBrief))

    return TasksContract.of({
      'tasks.watch': () => Stream.unwrap(Effect.as(tasks.followGit, listed)),
      'tasks.watchOne': ({ id }) =>
        Stream.unwrap(
          Effect.as(Effect.andThen(tasks.followGit, Effect.forkScoped(tasks.refresh([id]))), tasks.watchOne(id)),
        ),
      'tasks.refresh': ({ id }) => tasks.refresh(id === undefined ? undefined : [id]),
      'tasks.changes': ({ id, since }) => Effect.flatMap(taskOf(id), (task) => changesOf(task, since)),
      'tasks.file': ({ id, ...file }) => Effect.flatMap(taskOf(id), (task) => sidesOf(task, file)),
      'tasks.revert': ({ id, ...file }) =>
        taskOf(id).pipe(
          Effect.flatMap((task) =>
            Effect.tap(revert(task, file), () => tellOfRewind(authorOf(task), 'Revert of a change', [file.path])),
          ),
          Effect.tap(() => tasks.refresh([id])),
        ),
      'tasks.check': ({ id, command }) => tasks.check(id, command),
      'tasks.stop': ({ id }) => tasks.stop(id),
      'tasks.mend': ({ id }) => tasks.mend(id),
      'tasks.land': ({ ids, ...options }) => tasks.land(ids, options),
      'tasks.undo': ({ id }) => tasks.undo(id),
      'tasks.update': ({ id }) => tasks.update(id),
      'tasks.resolve': ({ id }) => tasks.resolve(id),
      'tasks.keep': ({ id, resolve }) => tasks.keep(id, resolve),
      'tasks.discard': ({ id }) => tasks.discard(id),
      'tasks.message': ({ id }) => Effect.flatMap(taskOf(id), messageFor),
      'tasks.draft': ({ id, kind }) => Effect.flatMap(taskOf(id), (task) => draft(task, kind)),
      'tasks.relocate': Effect.fnUntraced(function* ({ id, folder }) {
        yield* relocate(yield* taskOf(id), yield* existingFolder(folder))
        yield* tasks.refresh()
      }),
    })
  }),
)
