/** The word before the caret, when it asks for suggestions. `start` is where its `/` or `@` stands. */
export interface Trigger {
  readonly kind: '/' | '@'
  readonly query: string
  readonly start: number
}

const longestQuery = 200

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const word = /\S*$/.exec(text.slice(Math.max(0, caret - longestQuery), caret))?.[0] ?? ''
  const start = caret - word.length
  const kind = word[0]
  return kind === '@' || (kind === '/' && start === 0) ? { kind, query: word.slice(1), start } : undefined
}
