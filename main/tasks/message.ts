import { Effect } from 'effect'
import { SessionStore } from '../history/index.ts'
import { ownCommitMessage, type TaskRecord } from '../workspace/index.ts'
import { intentOf } from './agent-help.ts'

const SUBJECT_LIMIT = 72

const fits = (text: string): boolean => text.trim().split('\n', 1).join('').length <= SUBJECT_LIMIT

/** The prompt's first line or sentence, with the rest as the body. One that has to be cut is given whole there. */
export function messageFrom(prompt: string): string {
  const text = prompt.trim()
  const [first = ''] = text.split(fits(text) ? '\n' : /(?<=[.!?])\s+(?=\p{Lu})|\n/u, 1)
  if (fits(first)) return `${first.replace(/[.,;:\s]+$/, '')}\n\n${text.slice(first.length).trim()}`.trim()
  const words = first.slice(0, SUBJECT_LIMIT).replace(/[,;:]?\s+\S*$/, '')
  return `${words.slice(0, SUBJECT_LIMIT - 1).toWellFormed()}…\n\n${text}`
}

/**
 * What the user or the agent wrote for the task, or the message of its only commit, or else what was asked. It is a
 * `makeshift` when it comes from a prompt whose first line is too long for a subject.
 */
export const chooseMessage = Effect.fnUntraced(function* (task: TaskRecord) {
  const written = task.message ?? (task.worktree && (yield* ownCommitMessage(task)))
  if (written) return { text: written, makeshift: false }
  const title = (yield* (yield* SessionStore).existing(task.sessions))[0]?.title ?? ''
  // A title that was not chosen by anyone is the start of the prompt, on one line.
  const prompt = yield* intentOf(task)
  const isFromPrompt =
    task.intent !== undefined || prompt.replace(/\s+/g, ' ').trim().startsWith(title.replace(/…$/, ''))
  const text = (isFromPrompt && messageFrom(prompt)) || title || `Task ${task.id}`
  return { text, makeshift: isFromPrompt && !fits(prompt) }
})

export const messageFor = Effect.fnUntraced(function* (task: TaskRecord) {
  return (yield* chooseMessage(task)).text
})
