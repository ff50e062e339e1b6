import { Effect } from 'effect'
import type { Answer } from '../../common/sessions.ts'
import type { QuestionCallback } from '../kit/index.ts'
import type { LiveState } from './live-state.ts'

export type Answers = Readonly<Record<string, Answer>>

export interface Questions {
  readonly onQuestion: QuestionCallback
  /** No answers declines. It does nothing once the agent has withdrawn the question. */
  answer(questionId: string, answers: Answers | undefined): void
}

/** Holds an agent's forms in the session's state until the user answers them. */
export function makeQuestions(state: LiveState): Questions {
  const open = new Map<string, (answers: Answers | undefined) => void>()
  return {
    onQuestion({ message, fields, url }) {
      const id = crypto.randomUUID()
      return Effect.callback<Answers | undefined>((resume) => {
        open.set(id, (answers) => resume(Effect.succeed(answers)))
        state.set({ questions: [...state.now.questions, { id, message, fields, url }] })
      }).pipe(
        Effect.ensuring(
          Effect.sync(() => {
            open.delete(id)
            state.set({ questions: state.now.questions.filter((question) => question.id !== id) })
          }),
        ),
      )
    },
    answer: (questionId, answers) => open.get(questionId)?.(answers),
  }
}
