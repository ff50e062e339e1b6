import { Effect } from 'effect'
import { hasWork, type Task } from '../../../common/tasks.ts'
import { isWithin } from '../../paths.ts'
import { existingFolder } from '../../sessions/index.ts'
import { Tasks } from '../../tasks/index.ts'
import { relocate, taskOf } from '../../workspace/index.ts'
import { type Command, parseArguments, print, printable, printJson, tell, UsageError } from './command.ts'

function remarksOn({ check, conflictsWith, targetConflicts, unresolved, target, waiting }: Task): string[] {
  return [
    ...(check ? [`check ${check.status}`] : []),
    ...(waiting ? [waiting.message ?? 'needs an answer'] : []),
    ...(unresolved.length > 0 ? [`conflict markers in ${unresolved.join(', ')}`] : []),
    ...(targetConflicts.length + conflictsWith.length > 0
      ? [`conflicts with ${[...(targetConflicts.length > 0 ? [target] : []), ...conflictsWith].join(', ')}`]
      : []),
  ]
}

function lineFor(task: Task): string {
  const remarks = remarksOn(task)
  const columns = [task.id, task.state.padEnd(9), `+${task.added} -${task.removed}`.padEnd(11), task.agent, task.title]
  return printable(`${columns.join('  ')}${remarks.length > 0 ? `  (${remarks.join('; ')})` : ''}`)
}

export const command: Command = Effect.fnUntraced(function* (args) {
  const { values, positionals } = yield* parseArguments(args, {
    cwd: { type: 'string' },
    'moved-to': { type: 'string' },
    json: { type: 'boolean', default: false },
  })
  const [id, ...extra] = positionals
  const movedTo = values['moved-to']
  if ((id === undefined) !== (movedTo === undefined) || extra.length > 0) {
    return yield* new UsageError({ message: 'weft tasks takes one id with --moved-to, and none without.' })
  }
  if (id !== undefined) yield* relocate(yield* taskOf(id), yield* existingFolder(movedTo))

  const tasks = yield* Tasks
  const folder = values.cwd === undefined ? undefined : yield* existingFolder(values.cwd)
  const isWanted = ({ project, worktree }: Task): boolean =>
    folder === undefined ||
    isWithin(folder, project) ||
    isWithin(project, folder) ||
    (worktree !== undefined && isWithin(worktree.root, folder))
  yield* tasks.refresh()
  const found = (yield* tasks.list).filter(isWanted)
  if (values.json) return yield* printJson(found, 2)
  const shown = found.filter(hasWork)
  yield* shown.length > 0 ? print(shown.map(lineFor).join('\n')) : tell('There are no tasks.')
})
