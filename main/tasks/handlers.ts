import { Effect, Stream } from 'effect'
import { TasksContract } from '../../common/contract/tasks.ts'
import { WeftError } from '../../common/errors.ts'

const missing = (): Effect.Effect<never, WeftError> => Effect.fail(new WeftError({ message: 'Tasks are not ready.' }))

export const TasksHandlers = TasksContract.toLayer({
  'tasks.watch': () => Stream.concat(Stream.make([]), Stream.never),
  'tasks.watchOne': () => Stream.fromEffect(missing()),
  'tasks.refresh': missing,
  'tasks.changes': missing,
  'tasks.file': missing,
  'tasks.revert': missing,
  'tasks.check': missing,
  'tasks.stop': missing,
  'tasks.mend': missing,
  'tasks.land': missing,
  'tasks.undo': missing,
  'tasks.update': missing,
  'tasks.resolve': missing,
  'tasks.keep': missing,
  'tasks.discard': missing,
  'tasks.message': missing,
  'tasks.draft': missing,
  'tasks.relocate': missing,
})
