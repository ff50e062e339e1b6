import { Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { GitOutput } from '../workspace/index.ts'

const MAX_FILE_BYTES = 4 * 2 ** 20
const MAX_BYTES = 128 * 2 ** 20

export type Git = (args: string[], options: { input: string; limit: number }) => Effect.Effect<GitOutput, WeftError>

function* textsIn({ bytes }: GitOutput): Generator<string | undefined> {
  for (let at = 0, end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n', at)) {
    const [, type, size] = /^\w+ (\w+) (\d+)$/.exec(bytes.toString('latin1', at, end)) ?? []
    // An object that does not exist has a heading and no content.
    at = size === undefined ? end + 1 : end + Number(size) + 2
    const whole = type === 'blob' && Number(size) <= MAX_FILE_BYTES && at <= bytes.length
    yield whole ? bytes.toString('utf8', end + 1, at - 1) : undefined
  }
}

/** The text of each object, such as `COMMIT:PATH`, in one call of git. What is missing or too large has none. */
export const readBlobs = (
  git: Git,
  names: readonly string[],
): Effect.Effect<Map<string, string | undefined>, WeftError> => {
  const asked = [...new Set(names)].filter((name) => !/[\r\n]/.test(name))
  return Effect.map(
    git(['cat-file', '--batch'], { input: asked.map((name) => `${name}\n`).join(''), limit: MAX_BYTES }),
    (output) => new Map(textsIn(output).map((text, at) => [asked[at] ?? '', text])),
  )
}
