import { Effect, Schema } from 'effect'
import { REVIEW_TOOL } from '../../common/reviews.ts'
import { addFindings } from '../reviews/index.ts'
import { taskOf } from '../workspace/index.ts'
import { defineTool } from './tool.ts'

export const commentOnChanges = defineTool({
  name: REVIEW_TOOL,
  description: `Puts your review's findings on the lines of the diff, where the user reads them and passes them on to the \
author. Give one comment for each finding, and none for praise.`,
  input: Schema.Struct({
    comments: Schema.Array(
      Schema.Struct({
        path: Schema.NonEmptyString.annotate({ description: 'The file, as the diff names it.' }),
        line: Schema.Int.annotate({ description: 'The line in the file as it is now, counted from 1.' }),
        comment: Schema.NonEmptyString.annotate({ description: 'What is wrong, and what would put it right.' }).check(
          Schema.isMaxLength(4000),
        ),
      }),
    ),
  }),
  asks: 'never',
  readOnly: true,
  offeredTo: ({ id }) => Effect.map(taskOf(id), ({ reviews }) => reviews.includes(id)),
  run: ({ comments }, session) => Effect.as(addFindings(session, comments), 'The comments are on the diff.'),
})
