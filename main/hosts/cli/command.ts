import { parseArgs, type ParseArgsOptionsConfig } from 'node:util'
import { Data, Effect, type Scope } from 'effect'
import { messageOf, type WeftError } from '../../../common/errors.ts'
import type { Services } from '../../services.ts'
import { Secrets } from '../../settings/index.ts'
import { Blanking } from '../../storage/blanking.ts'

/** The command line itself is wrong: exit status 2. */
export class UsageError extends Data.TaggedError('UsageError')<{ readonly message: string }> {}

/** A subcommand, given the arguments after its name. It may give an exit status other than 0. */
export type Command = (
  args: readonly string[],
) => Effect.Effect<number | void, WeftError | UsageError, Services | Scope.Scope>

type Parsed<Options extends ParseArgsOptionsConfig> = ReturnType<
  typeof parseArgs<{ options: Options; allowPositionals: true }>
>

export const parseArguments = <const Options extends ParseArgsOptionsConfig>(
  args: readonly string[],
  options: Options,
): Effect.Effect<Parsed<Options>, UsageError> =>
  Effect.try({
    try: () => parseArgs({ args: [...args], options, allowPositionals: true }),
    catch: (error) => new UsageError({ message: messageOf(error) }),
  })

/**
 * Writes text from the database, which has its keys blanked already, to stdout. It waits until the text has been taken,
 * or until the stream has reported why it was not.
 */
export const write = (text: string): Effect.Effect<void> =>
  Effect.callback((resume) => {
    const done = (): void => resume(Effect.void)
    process.stdout.write(text, (error) => (error ? setImmediate(done) : done()))
  })

/** Writes a result to stdout, with keys blanked. */
export const print = (line: string): Effect.Effect<void> =>
  Effect.flatMap(Blanking, (blank) => write(`${blank(line)}\n`))

export const printJson = (data: unknown, indent?: number): Effect.Effect<void, never, Secrets> =>
  Effect.flatMap(Secrets, ({ redactor }) => write(`${JSON.stringify(redactor.shown(data), null, indent)}\n`))

/** Writes a message to stderr, with keys blanked. */
export const tell = (message: string): Effect.Effect<void> =>
  Effect.map(Blanking, (blank) => void process.stderr.write(`${blank(message)}\n`))

/** Shows control characters in agents' text, which a terminal would otherwise obey. */
export const printable = (text: string): string =>
  text.replace(
    /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
