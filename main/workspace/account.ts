import { callLabel } from '../../common/transcript/call-label.ts'
import { type ItemOf, textOf, type TranscriptItem } from '../../common/transcript/index.ts'

/** About 6,000 tokens: room for it in the smallest model that can code. */
export const ACCOUNT_LIMIT = 24_000
const MESSAGE_LIMIT = 6000
const INTRODUCTION =
  'This is an account of the conversation so far, for context. Tool output is left out, so read files again before you rely on them.'

/** Keeps both ends, where a message states its subject and its conclusion. */
export function abridge(text: string, limit: number): string {
  if (text.length <= limit) return text
  const half = Math.floor(limit / 2) - 20
  return `${text.slice(0, half)}\n[… shortened …]\n${text.slice(-half)}`.toWellFormed()
}

function promptLine({ blocks, context, automatic }: ItemOf<'prompt'>): string {
  const attached = blocks.flatMap((block) => {
    if (block.type === 'text') return []
    if (block.type === 'image') return ['[an image]']
    if (block.type === 'audio') return ['[audio]']
    return [`[attached: ${block.type === 'resource' ? block.resource.uri : block.uri}]`]
  })
  const earlier = context ? `Earlier: ${abridge(context.replace(INTRODUCTION, '').trim(), MESSAGE_LIMIT)}\n\n` : ''
  return `${earlier}${automatic ? 'Weft' : 'User'}: ${abridge([textOf(blocks), ...attached].join('\n'), MESSAGE_LIMIT)}`
}

/** An item in brief, without tool output. */
export function accountLine(item: TranscriptItem): string | undefined {
  switch (item.type) {
    case 'prompt':
      return promptLine(item)
    case 'text':
      return item.text.trim() && `Agent: ${abridge(item.text.trim(), MESSAGE_LIMIT)}`
    case 'tool':
      return `[Tool, ${item.status}: ${abridge(callLabel(item), 240)}]`
    case 'changes':
      return `[Files changed: ${abridge(item.files.map((file) => `${file.path} (${file.status})`).join(', '), 1000)}]`
    case 'update': {
      if (item.update.kind === 'notice' && item.update.inAccount)
        return `[${item.update.title}. ${item.update.description}]`
      const steps = item.update.kind === 'plan' ? item.update.entries : undefined
      return steps && `[Plan: ${abridge(steps.map((step) => `${step.content} (${step.status})`).join('; '), 1500)}]`
    }
    case 'finish':
      return item.reason === 'end_turn' ? undefined : `[The turn ended early: ${item.reason}]`
    case 'reasoning':
      return undefined
  }
}

/**
 * A conversation in at most `ACCOUNT_LIMIT` characters, for an agent that was not there; empty when nothing was said.
 * The first prompt always stays, since it states the task. Then come the latest messages, and tool calls as room allows.
 */
export function accountOf(items: readonly TranscriptItem[]): string {
  const lines = items.flatMap((item) => {
    const text = accountLine(item)
    return text ? [{ text, type: item.type }] : []
  })
  if (lines.length === 0) return ''

  const gap = '[…]'
  const chosen = new Set<object>()
  let room = ACCOUNT_LIMIT - INTRODUCTION.length - gap.length - 2
  const choose = (candidates: typeof lines, reserve: number): void => {
    for (const line of candidates) {
      if (chosen.has(line)) continue
      const cost = line.text.length + gap.length + 4
      if (cost > room - reserve) return
      room -= cost
      chosen.add(line)
    }
  }
  const latest = lines.toReversed()
  const prompts = latest.filter((line) => line.type === 'prompt')
  const messages = latest.filter((line) => line.type !== 'tool')
  choose(prompts.slice(-1), 0)
  choose(messages, ACCOUNT_LIMIT / 5)
  choose(prompts, 0)
  choose(latest, 0)

  const told = lines.map((line) => (chosen.has(line) ? line.text : gap))
  return [INTRODUCTION, ...told.filter((text, index) => text !== gap || told[index - 1] !== gap)].join('\n\n')
}
