import { type Mention, mentionIn } from '../../common/mentions.ts'
import type { PromptBlock } from '../../common/transcript/index.ts'

const explain = ({ kind, id, name }: Mention): string =>
  kind === 'session'
    ? `@${name} is another session of this project. The weft tool read_session reads it, with the id "${id}".`
    : `@${name} is an agent. The weft tool start_task gives it work, with the agent "${id}".`

/**
 * What Weft tells the agent goes in a block of its own, marked as such, so that the prompt's text stays last and as it
 * is. A mentioned session or agent is explained there, since its link would mean nothing to the agent.
 */
export function promptForAgent(blocks: readonly PromptBlock[], notes?: string): readonly PromptBlock[] {
  const mentions = blocks.flatMap((block) => mentionIn(block) ?? [])
  const context = [notes, ...mentions.map(explain)].filter(Boolean).join('\n\n')
  if (!context) return blocks
  const own = { type: 'text', text: `${context}\n\n---\n\n`, _meta: { weft: { context: true } } } as const
  return [own, ...blocks.filter((block) => !mentionIn(block))]
}
