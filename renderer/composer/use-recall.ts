import { type KeyboardEvent, useRef } from 'react'
import type { PromptBlock } from '../../common/transcript/index.ts'
import { getDraft, setDraft } from '../app/index.ts'
import { call, type CallResult } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'
import { toDraft } from './attachments.ts'

interface Recalled {
  readonly prompts: CallResult<'journal.prompts'>
  readonly index: number
  readonly attachments: readonly PromptBlock[]
}

/**
 * Up in an empty box brings earlier prompts back, and Down returns. It stops once the text is edited, so that no key
 * can replace what the user wrote. The handler returns true when it has used the key.
 */
export function useRecall(sessionId: string): (event: KeyboardEvent<HTMLTextAreaElement>) => boolean {
  const recalled = useRef<Recalled>({ prompts: [], index: -1, attachments: [] })

  /** Replaces the attachments of the prompt that was shown before, and leaves those that the user added. */
  function attach(attachments: readonly PromptBlock[]): void {
    const own = getDraft(sessionId).attachments.filter((block) => !recalled.current.attachments.includes(block))
    recalled.current = { ...recalled.current, attachments }
    setDraft(sessionId, { attachments: [...own, ...attachments] })
  }

  async function show(prompts: Recalled['prompts'], index: number): Promise<void> {
    if (index >= prompts.length) return
    const prompt = prompts[index]
    recalled.current = { ...recalled.current, prompts, index }
    attach([])
    setDraft(sessionId, { text: prompt?.text ?? '' })
    if (!prompt) return
    const [item] = (await call('journal.page', { sessionId, count: 1, end: prompt.item + 1 })).items
    if (item?.type === 'prompt' && getDraft(sessionId).text === prompt.text) attach(toDraft(item.blocks).attachments)
  }

  async function start(): Promise<void> {
    const prompts = await call('journal.prompts', { sessionId })
    if (getDraft(sessionId).text === '') await show(prompts, 0)
  }

  return (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key]
    if (!step || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false
    const { value, selectionStart } = event.currentTarget
    const { prompts, index } = recalled.current
    const linesInTheWay = (step > 0 ? value.slice(0, selectionStart) : value.slice(selectionStart)).includes('\n')
    if (value === '' && step > 0) attempt(start)
    else if (value === prompts[index]?.text && !linesInTheWay) attempt(() => show(prompts, index + step))
    else return false
    event.preventDefault()
    return true
  }
}
