import fc from 'fast-check'
import { type Entry, type Part, Sequencer } from '../../../common/transcript/index.ts'

export const prompt = (text: string): Part => ({ type: 'prompt', blocks: [{ type: 'text', text }] })
export const finish: Part = { type: 'finish', id: 'turn', finishReason: 'end_turn' }

export const answer = (...deltas: string[]): Part[] => [
  { type: 'text-start', id: 'answer' },
  ...deltas.map((delta): Part => ({ type: 'text-delta', id: 'answer', delta })),
  { type: 'text-end', id: 'answer' },
]

export const command = (toolCallId: string, line: string, ...output: string[]): Part[] => [
  { type: 'tool-input-available', toolCallId, toolName: 'bash', detail: { kind: 'execute', command: line } },
  ...output.map((delta): Part => ({ type: 'tool-output-delta', toolCallId, delta })),
  { type: 'tool-output-available', toolCallId, exitCode: 0 },
]

export const turn = (question: string, reply: string): Part[] => [prompt(question), ...answer(reply), finish]

const { constant, constantFrom, record, oneof } = fc
const awkward = constantFrom('\0', '\ud83d', '\ude00', '"', '\\', '\n', '世界', '😀', ' word ', 'é')
const shortText = fc.string({ unit: oneof(awkward, fc.string({ maxLength: 3 })), maxLength: 5 })
/** Now and then long enough to fill a slice, and to be clipped in a page. */
const text = oneof(
  { weight: 6, arbitrary: shortText },
  {
    weight: 1,
    arbitrary: fc.tuple(shortText, fc.nat(25_000)).map(([unit, times]) => `${unit.slice(0, 3)} x `.repeat(times)),
  },
)
const id = constantFrom('a', 'b')
const toolCallId = constantFrom('a', 'b', 'c')

/** Any part at all, so that a list of them is in no sensible order. */
const part = oneof(
  { weight: 4, arbitrary: record({ type: constantFrom('text-delta', 'reasoning-delta'), id, delta: text }) },
  { weight: 5, arbitrary: record({ type: constant('tool-output-delta'), toolCallId, delta: text }) },
  record({ type: constantFrom('text-start', 'text-end', 'reasoning-start', 'reasoning-end'), id }),
  record({ type: constant('tool-input-start'), toolCallId, toolName: shortText }),
  record({
    type: constant('tool-input-available'),
    toolCallId,
    toolName: shortText,
    input: record({ value: shortText }),
    detail: record({ kind: constant('execute'), command: shortText }),
  }),
  record({ type: constant('tool-output-partial'), toolCallId, output: text }),
  record(
    { type: constant('tool-output-available'), toolCallId, output: text },
    { requiredKeys: ['type', 'toolCallId'] },
  ),
  record({ type: constant('tool-output-error'), toolCallId, errorText: shortText }),
  record({
    type: constant('approval'),
    toolCallId,
    approval: record({ state: constantFrom('waiting', 'allowed', 'rejected'), reason: shortText }),
  }),
  record({ type: constant('update'), update: record({ kind: constant('plan'), id, markdown: shortText }) }),
  oneof(shortText.map(prompt), constant(finish), constant({ type: 'changes', files: [] })),
) as fc.Arbitrary<Part>

/** A session's entries, cut into the batches in which they were committed. The clock may step backwards. */
export const batches: fc.Arbitrary<Entry[][]> = fc
  .array(fc.array(fc.tuple(part, fc.integer({ min: -50, max: 5000 })), { minLength: 1, maxLength: 8 }), {
    minLength: 1,
    maxLength: 14,
    size: 'max',
  })
  .map((groups) => {
    const sequencer = new Sequencer()
    let at = 1_700_000_000_000
    return groups.map((group) => group.map(([next, pause]) => sequencer.place(structuredClone(next), (at += pause))))
  })
