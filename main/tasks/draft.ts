import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { Draft } from '../../common/tasks.ts'
import { pathsOf } from '../../common/workspace.ts'
import { Sessions } from '../sessions/index.ts'
import { Secrets } from '../settings/index.ts'
import {
  abridge,
  authorSession,
  changesOf,
  filesOfTask,
  measureTask,
  patchOf,
  recentSubjects,
  requireIdle,
  taskOf,
  type TaskRecord,
  updateTask,
} from '../workspace/index.ts'
import { askAgent, intentOf, quoted } from './agent-help.ts'
import { chooseMessage } from './message.ts'

const DIFF_LIMIT = 40_000
const SHOWN_FILES = 200
const PATIENCE = '3 minutes'
const PATIENCE_OF_LAND = '30 seconds'
/** A longer first line is talk, and no subject. */
const TITLE_LIMIT = 100

const WANTED = {
  commit:
    'Write the commit message for the change below: a subject line of at most 72 characters, in the style of the recent ones, then a blank line and a short body that says why, if that needs saying.',
  'pull-request':
    'Write a pull request for the change below: a title on the first line, then a blank line and a short description in Markdown of what changes and why.',
}

/** Agents like to put such a text in a code block, or to make its first line a heading. */
function readDraft(answer: string): Draft {
  const text = /^```\w*\n([^]*)\n```$/.exec(answer.trim())?.[1] ?? answer
  const [title = '', ...rest] = text.trim().split('\n')
  return { title: title.replace(/^#+ /, '').trim(), body: rest.join('\n').trim() }
}

/** Has the task's agent write about its changes, in a read-only session that is deleted afterwards. */
export const draft = Effect.fnUntraced(function* (task: TaskRecord, kind: keyof typeof WANTED) {
  const sessions = yield* Sessions
  const { agent, choices, id: authorId, project } = yield* authorSession(task)
  const { site } = yield* filesOfTask(task)
  const { from, to, files } = yield* changesOf(task)
  if (files.length === 0)
    return yield* new WeftError({ message: 'The task has changed no files, so there is nothing to describe.' })
  const patch = yield* patchOf(site, from, to, files.slice(0, SHOWN_FILES).flatMap(pathsOf))
  const text = [
    WANTED[kind],
    `What was asked:\n${quoted(yield* intentOf(task))}`,
    `What the agent said at the end:\n${quoted(abridge(yield* sessions.lastAnswer(authorId), 3000))}`,
    `Recent subjects in this repository:\n${quoted((yield* recentSubjects(site)).join('\n'))}`,
    `The diff:\n${quoted(abridge((yield* Secrets).redactor.text(patch), DIFF_LIMIT))}`,
    'Use no tools. Answer with the text alone.',
  ].join('\n\n')

  const { id } = yield* Effect.acquireRelease(
    sessions.create({ agent, choices, cwd: project, preset: 'read-only', title: 'Drafting a message' }),
    (session) => Effect.ignore(sessions.delete(session.id, { scratch: true })),
  )
  yield* askAgent(yield* taskOf(id), text).pipe(
    Effect.timeoutOrElse({
      duration: PATIENCE,
      orElse: () => Effect.fail(new WeftError({ message: 'The agent took too long to write a draft.' })),
    }),
  )
  const written = readDraft(yield* sessions.lastAnswer(id))
  if (!written.title || written.title.length > TITLE_LIMIT)
    return yield* new WeftError({ message: 'The agent wrote no draft.' })
  if (kind === 'commit') yield* updateTask(task.id, { message: `${written.title}\n\n${written.body}`.trim() })
  return written
}, Effect.scoped)

/** Has the agent draft the commit message where the prompt makes a poor one. If that fails, the prompt has to do. */
export const draftIfNeeded = Effect.fnUntraced(
  function* <R>(id: string, onStart: Effect.Effect<unknown, WeftError, R>) {
    const stored = yield* taskOf(id)
    if (!stored.worktree || !(yield* chooseMessage({ ...stored, measure: undefined })).makeshift) return
    yield* requireIdle(stored)
    const task = yield* measureTask(stored)
    if (task.outcome || !(yield* chooseMessage(task)).makeshift) return
    yield* onStart
    yield* Effect.timeout(draft(task, 'commit'), PATIENCE_OF_LAND)
  },
  Effect.ignore({ log: 'Info' }),
)
