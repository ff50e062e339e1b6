import { useState } from 'react'
import type { Comment, Review } from '../../common/reviews.ts'
import type { ChangeSet } from '../../common/workspace.ts'
import type { DiffPlace } from '../code/index.ts'
import { call, useFeed } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'

export interface Reviewing extends Review {
  /** The comment that the user has just begun. */
  readonly newest?: string
  readonly begin: (path: string, place: DiffPlace) => void
  readonly save: (comment: Comment) => void
  /** With no id, drops them all. */
  readonly drop: (id?: string) => void
  readonly markViewed: (path: string, viewed: boolean) => void
}

const NOTHING: Review = { comments: [], viewed: [] }

/** A task's comments and viewed marks, placed in one diff. Main keeps them; what the user does shows before it answers. */
export function useReview(taskId: string, { from, to }: ChangeSet): Reviewing {
  const diff = { taskId, from, to }
  const { value } = useFeed('reviews.watch', diff)
  const [shown, setShown] = useState({ from: value, review: value ?? NOTHING })
  const [draft, setDraft] = useState<Comment>()
  if (value && value !== shown.from) setShown({ from: value, review: value })
  const { comments, viewed } = shown.review
  if (draft && comments.some(({ id }) => id === draft.id)) setDraft(undefined)
  const [newest, setNewest] = useState<string>()

  return {
    comments: draft ? [...comments, draft] : comments,
    viewed,
    newest,
    begin(path, place) {
      const id = crypto.randomUUID()
      setDraft({ ...place, id, path, remark: '' })
      setNewest(id)
    },
    save: ({ id, path, side, line, text, remark }) =>
      attempt(() => call('reviews.comment', { ...diff, id, path, side, line, text, remark })),
    drop(id) {
      if (id === undefined || id === draft?.id) setDraft(undefined)
      attempt(() => call('reviews.drop', { taskId, id }))
    },
    markViewed(path, isViewed) {
      const others = viewed.filter((other) => other !== path)
      setShown({ ...shown, review: { comments, viewed: isViewed ? [...others, path] : others } })
      attempt(() => call('reviews.markViewed', { ...diff, path, viewed: isViewed }))
    },
  }
}
