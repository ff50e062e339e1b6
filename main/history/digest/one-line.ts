import { type PromptBlock, textOf } from '../../../common/transcript/index.ts'

const LONGEST = 160

export function oneLine(text: string): string {
  const line = text
    .trimStart()
    .slice(0, 4 * LONGEST)
    .replace(/\s+/g, ' ')
    .trimEnd()
  return line.length > LONGEST ? `${line.slice(0, LONGEST).toWellFormed()}…` : line
}

export const promptLine = (blocks: readonly PromptBlock[]): string => oneLine(textOf(blocks)) || 'Attachment'
