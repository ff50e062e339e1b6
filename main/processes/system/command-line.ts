import { quoteWord } from '../../../common/command-pattern.ts'

/** For a person to read, or to paste into a POSIX shell. */
export const commandLine = (words: readonly string[]): string => words.map(quoteWord).join(' ')
