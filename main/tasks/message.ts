import { Effect } from 'effect'
import { SessionStore } from '../history/index.ts'
import { ownCommitMessage, type TaskRecord } from '../workspace/index.ts'
import { intentOf } from './agent-help.ts'

const SUBJECT_LIMIT = 72

/** The prompt's first sentence, cut at a word, with the whole prompt as the body if there is more to it. */
export function messageFrom(prompt: string): string {
  const text = prompt.trim()
  const [sentence = ''] = text.split(/(?<=[.!?])\s+(?=\p{Lu})|\n/u, 1)
  const words = sentence.length > SUBJECT_LIMIT ? sentence.slice(0, SUBJECT_LIMIT + 1).replace(/\s+\S*$/, '') : sentence
  const subject = words
    .slice(0, SUBJECT_LIMIT)
    .toWellFormed()
    .replace(/[.,;:\s]+$/, '')
  return words === text ? subject : `${subject}\n\n${text}`
}

/** What the user or the agent wrote for the task, or the message of its only commit, or else what was asked. */
export const messageFor = Effect.fnUntraced(function* (task: TaskRecord) {
  const written = task.message ?? (task.worktree && (yield* ownCommitMessage(task)))
  if (written) return written
  const title = (yield* (yield* SessionStore).existing(task.sessions))[0]?.title ?? ''
  // A title that was not chosen by anyone is the start of the prompt, on one line.
  const prompt = yield* intentOf(task)
  const isFromPrompt =
    task.intent !== undefined || prompt.replace(/\s+/g, ' ').trim().startsWith(title.replace(/…$/, ''))
  return (isFromPrompt && messageFrom(prompt)) || title || `Task ${task.id}`
})
