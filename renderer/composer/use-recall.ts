import { type KeyboardEvent, useRef } from 'react'
import { getDraft, setDraft } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'

/**
 * Up in an empty box brings earlier prompts back, and Down returns. It stops once the text is edited, so that no key
 * can replace what the user wrote. The handler returns true when it has used the key.
 */
export function useRecall(sessionId: string): (event: KeyboardEvent<HTMLTextAreaElement>) => boolean {
  const recalled = useRef<{ prompts: readonly string[]; index: number }>({ prompts: [], index: -1 })

  function show(prompts: readonly string[], index: number): void {
    if (index >= prompts.length) return
    recalled.current = { prompts, index }
    setDraft(sessionId, { text: prompts[index] ?? '' })
  }

  async function start(): Promise<void> {
    const prompts = await call('journal.prompts', { sessionId })
    if (getDraft(sessionId).text === '') show([...new Set(prompts)].filter(Boolean), 0)
  }

  return (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key]
    if (!step || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false
    const { value, selectionStart } = event.currentTarget
    const { prompts, index } = recalled.current
    const linesInTheWay = (step > 0 ? value.slice(0, selectionStart) : value.slice(selectionStart)).includes('\n')
    if (value === '' && step > 0) attempt(start)
    else if (value === prompts[index] && !linesInTheWay) show(prompts, index + step)
    else return false
    event.preventDefault()
    return true
  }
}
