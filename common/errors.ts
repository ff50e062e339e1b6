import { Schema } from 'effect'
import { Failure } from './transcript/parts.ts'

/** A failure that the user can act on. The message is shown as it is, so it names the cause and what to do. */
export class WeftError extends Schema.TaggedError<WeftError>()('WeftError', Failure.fields) {}

/** The error as plain data, to store or to put in a transcript. */
export const failureOf = ({ message, detail, fix, kind, resetsAt }: Failure): Failure => ({
  message,
  detail,
  fix,
  kind,
  resetsAt,
})

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
