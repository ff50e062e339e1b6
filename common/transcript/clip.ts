import { fold } from './fold.ts'
import type { TranscriptItem } from './items.ts'
import type { Entry } from './parts.ts'

/** How much of the end of a tool's output a window holds. The rest is read on demand. */
export const OUTPUT_KEPT = 65_536

/** An entry whose output or delta has lost its first `outputOmitted` characters. */
export type ClippedEntry = Entry & { readonly outputOmitted?: number }

/** The item with only the end of a long output. Any other item is returned as it is. */
export function clipOutput(item: TranscriptItem): TranscriptItem {
  if (item.type !== 'tool' || item.output.length <= OUTPUT_KEPT) return item
  const cut = item.output.length - OUTPUT_KEPT
  return { ...item, output: item.output.slice(cut), outputOmitted: (item.outputOmitted ?? 0) + cut }
}

export function clipEntry(entry: Entry): ClippedEntry {
  const { part } = entry
  const field = part.type === 'tool-output-delta' ? 'delta' : 'output'
  const output = part.type === 'tool-output-delta' ? part.delta : 'output' in part ? part.output : undefined
  if (output === undefined || output.length <= OUTPUT_KEPT) return entry
  const outputOmitted = output.length - OUTPUT_KEPT
  return { ...entry, part: { ...part, [field]: output.slice(outputOmitted) }, outputOmitted }
}

/** The fold, for a window: the result is `clipOutput` of what the whole entries would give. */
export function foldClipped(before: TranscriptItem | undefined, entry: ClippedEntry): TranscriptItem {
  const item = clipOutput(fold(before, entry))
  if (item.type !== 'tool' || !entry.outputOmitted) return item
  return { ...item, outputOmitted: (item.outputOmitted ?? 0) + entry.outputOmitted }
}
