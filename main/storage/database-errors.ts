import { Predicate } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'

/** SQLite's primary result codes. */
const Code = { busy: 5, locked: 6, readOnly: 8, io: 10, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 }
const CORRUPT_INDEX = 267

const extendedCodeOf = (error: unknown): number =>
  Predicate.hasProperty(error, 'errcode') && Predicate.isNumber(error.errcode) ? error.errcode : 0
const codeOf = (error: unknown): number => extendedCodeOf(error) & 0xff

export const isBusy = (error: unknown): boolean => codeOf(error) === Code.busy

export const busyError = (): Error => Object.assign(new Error('database is locked'), { errcode: Code.busy })

/** SQLite has no checksums, so damage inside a value shows only when it is inflated or parsed. */
const isGarbled = (error: unknown): boolean =>
  error instanceof SyntaxError || (Predicate.hasProperty(error, 'code') && String(error.code).startsWith('Z_'))

function advice(file: string, error: unknown): string {
  if (extendedCodeOf(error) === CORRUPT_INDEX || messageOf(error).startsWith('fts5:')) {
    return `The search index in ${file} is damaged. Run "weft history reindex" to rebuild it.`
  }
  switch (isGarbled(error) ? Code.corrupt : codeOf(error)) {
    case Code.busy:
    case Code.locked:
      return `${file} is locked by another program. Close that program and try again.`
    case Code.full:
      return `The disk that holds ${file} is full. Free some space and try again; what was recorded is safe.`
    case Code.io:
      return `${file} could not be read or written. Check that its disk is not full; what was recorded is safe.`
    case Code.corrupt:
    case Code.notADatabase:
      return `${file} is corrupt, and has been left as it is. Restore it from a backup, or move it away to start with an empty history.`
    case Code.readOnly:
    case Code.cannotOpen:
      return `${file} cannot be opened for writing. Check the owner and permissions of it, its folder and the -wal and -shm files beside it.`
    default:
      return `${file} could not be used: ${messageOf(error)}`
  }
}

/** A failure of the database in words that name the cause and the fix. */
export const explain = (file: string, error: unknown): WeftError =>
  error instanceof WeftError ? error : new WeftError({ message: advice(file, error), detail: messageOf(error) })
