import type { TrafficLine } from '../../common/agents.ts'

export interface Summary {
  readonly title: string
  readonly note?: string
  readonly failed?: boolean
}

interface Message {
  readonly id?: string | number | null
  readonly method?: string
  readonly params?: { readonly update?: { readonly sessionUpdate?: unknown } }
  readonly error?: { readonly message?: unknown }
}

function parse(text: string): Message | undefined {
  try {
    return text.startsWith('{') ? (JSON.parse(text) as Message) : undefined
  } catch {
    return undefined
  }
}

/** What a line is, in a few words. Undefined when it is not a whole message, and so is shown as it is. */
export function summarise({ channel, text }: TrafficLine): Summary | undefined {
  const message = channel === 'sent' || channel === 'received' ? parse(text) : undefined
  if (!message) return undefined
  const { id, method, params, error } = message
  const number = id == null ? undefined : `#${JSON.stringify(id)}`
  const words = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
  if (error) return { title: 'error', note: [number, words(error.message)].join(' '), failed: true }
  return { title: words(method) ?? 'result', note: number ?? words(params?.update?.sessionUpdate) }
}

export function indented(text: string): string {
  const message = parse(text)
  return message ? JSON.stringify(message, undefined, 2) : text
}
