import type { FileDiff } from '../../../common/transcript/index.ts'
import { object, string } from '../wire/json.ts'

const BEGIN = /^\s*\*\*\* Begin Patch/m
const HEADER = /^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):[ \t]*(.*?)[ \t\r]*$/m

export interface Patch {
  /** Every file that it adds, changes, deletes or moves to. */
  readonly paths: readonly string[]
  /** The changed lines of each file, with their context. */
  readonly diffs: readonly FileDiff[]
  readonly onlyDeletes: boolean
}

const side = (body: string, marks: RegExp): string =>
  body
    .split('\n')
    .filter((line) => marks.test(line))
    .map((line) => `${line.slice(1)}\n`)
    .join('')

/** Reads a patch in the format of OpenAI's `apply_patch` tool, which some agents pass on without naming its files. */
export function patchIn(rawInput: unknown): Patch | undefined {
  const { input, patch, patchText } = object(rawInput)
  const text = [rawInput, input, patch, patchText].map(string).find((each) => each && BEGIN.test(each))
  const [, ...pieces] = text?.split(HEADER) ?? []
  const sections = Array.from({ length: pieces.length / 3 }, (_, index) => {
    const [verb = '', path = '', body = ''] = pieces.slice(index * 3, index * 3 + 3)
    return { verb, path, oldText: side(body, /^[ -]/) || null, newText: side(body, /^[ +]/) }
  })
  if (sections.length === 0) return undefined
  return {
    paths: sections.map(({ path }) => path),
    diffs: sections.flatMap(({ path, oldText, newText }) => (oldText || newText ? [{ path, oldText, newText }] : [])),
    onlyDeletes: sections.every(({ verb }) => verb === 'Delete File'),
  }
}
