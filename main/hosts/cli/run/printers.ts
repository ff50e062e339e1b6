import { Effect } from 'effect'
import type { SessionRecord } from '../../../../common/sessions.ts'
import { callLabel } from '../../../../common/transcript/call-label.ts'
import type { Entry, Part, TranscriptItem } from '../../../../common/transcript/index.ts'
import { printable, tell, write } from '../command.ts'

/** An entry, and its item once that entry is folded in. */
export type Printer = (folded: readonly (readonly [Entry, TranscriptItem])[]) => Effect.Effect<void>

/** Every line repeats the output so far, so without a bound the stream would grow with its square. */
const PARTIAL_OUTPUT = 16_384

/** The journal's parts in the kit's own terms. Weft's additions travel as updates. */
function kitPart(part: Part, item: TranscriptItem): object | undefined {
  const output = item.type === 'tool' ? item.output : ''
  switch (part.type) {
    case 'prompt':
      return part.automatic ? { type: 'update', update: { kind: 'prompt', blocks: part.blocks } } : undefined
    case 'approval':
      return { type: 'update', update: { kind: 'approval', toolCallId: part.toolCallId, ...part.approval } }
    case 'changes':
      return { type: 'update', update: { kind: 'changes', files: part.files } }
    case 'tool-output-delta':
      return {
        ...part,
        type: 'tool-output-partial',
        output: (part.delta.length < PARTIAL_OUTPUT ? output : part.delta).slice(-PARTIAL_OUTPUT),
      }
    case 'tool-output-available':
    case 'tool-output-error':
      return { ...part, output }
    default:
      return part
  }
}

export const jsonPrinter =
  ({ id: sessionId }: SessionRecord): Printer =>
  (folded) => {
    const parts = folded.map(([{ part }, item]) => kitPart(part, item))
    return write(parts.map((part) => (part ? `${JSON.stringify({ ...part, sessionId })}\n` : '')).join(''))
  }

const ENDINGS: Readonly<Record<string, string>> = {
  cancelled: 'The turn was stopped.',
  interrupted: 'The turn was interrupted.',
  stopped_by_rule: 'The turn was stopped by a rule.',
  max_tokens: "The answer reached the model's length limit.",
  max_turn_requests: 'The agent reached its limit of steps for one turn.',
  refusal: 'The model refused to go on.',
}

/** What is worth a line on stderr. Progress is left out when `quiet`. */
export function messageFor(part: Part, item: TranscriptItem, quiet: boolean): string | undefined {
  if (item.type === 'finish')
    return item.failure ? `${item.failure.message}\n${item.failure.detail ?? ''}`.trim() : ENDINGS[item.reason]
  if (item.type === 'update' && item.update.kind === 'notice')
    return [item.update.title, item.update.description].filter(Boolean).join(': ')
  if (item.type !== 'tool') return undefined
  const subject = callLabel(item)
  if (part.type === 'approval' && part.approval.state === 'flagged')
    return `Ran without asking: ${subject}\n  ${part.approval.reason}`
  if (part.type === 'approval' && part.approval.state === 'rejected')
    return `Rejected: ${subject}\n  ${part.approval.reason}`
  if (quiet || item.approval?.state === 'rejected') return undefined
  if (part.type === 'tool-output-available') return `✓ ${subject}`
  return part.type === 'tool-output-error' ? `✗ ${subject}` : undefined
}

export const tellAbout = (label: string, message: string): Effect.Effect<void> => tell(printable(`${label}${message}`))

const forStdout = (text: string): string => (process.stdout.isTTY ? printable(text) : text)

const answerIn = (folded: Parameters<Printer>[0]): string =>
  folded
    .map(([{ part }, item]) =>
      part.type === 'text-delta'
        ? part.delta
        : part.type === 'text-end' && item.type === 'text' && !item.text.endsWith('\n')
          ? '\n'
          : '',
    )
    .join('')

export const streamingPrinter = (): Printer => (folded) => write(forStdout(answerIn(folded)))

/** Several agents answer at once, so each turn is printed whole, under its agent's name. */
export function wholeTurnPrinter({ agent, cwd }: SessionRecord): Printer {
  let answer = ''
  return (folded) => {
    answer += answerIn(folded)
    if (!folded.some(([{ part }]) => part.type === 'finish')) return Effect.void
    const turn = `## ${agent} in ${cwd}\n\n${answer}\n`
    answer = ''
    return write(forStdout(turn))
  }
}
