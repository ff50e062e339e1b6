import type { PromptBlock } from './transcript/index.ts'

/** A session or an agent that a prompt names with `@`. It travels as a link, as a mentioned file does. */
export interface Mention {
  readonly kind: 'session' | 'agent'
  readonly id: string
  /** What stands after the `@`. */
  readonly name: string
}

export const mentionBlock = ({ kind, id, name }: Mention): PromptBlock => ({
  type: 'resource_link',
  name,
  uri: `weft://${kind}/${id}`,
})

export function mentionIn(block: PromptBlock): Mention | undefined {
  if (block.type !== 'resource_link') return undefined
  const [, kind, id] = /^weft:\/\/(session|agent)\/(.+)$/.exec(block.uri) ?? []
  return id ? { kind: kind as Mention['kind'], id, name: block.name } : undefined
}
