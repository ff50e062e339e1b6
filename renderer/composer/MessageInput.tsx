import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import type { SlashCommand } from '../../common/transcript/index.ts'
import { setDraft, useDraftValue, watchDraft } from '../app/index.ts'
import { isComposing, OptionList, useOptions } from '../ui/index.ts'
import styles from './Composer.module.css'
import { attachFiles } from './sending.ts'
import { triggerAt } from './trigger.ts'
import { useRecall } from './use-recall.ts'
import { useRequestedFocus } from './use-requested-focus.ts'
import { useSuggestions } from './use-suggestions.tsx'

const sizesItself = CSS.supports('field-sizing', 'content')
/** More than fills the box at its full height. */
const mirroredLength = 4000

interface MessageInputProps {
  readonly sessionId: string
  readonly placeholder: string
  readonly commands: readonly SlashCommand[]
  readonly onType: () => void
  readonly onSend: () => void
}

export function MessageInput({ sessionId, placeholder, commands, onType, onSend }: MessageInputProps): ReactNode {
  const mirrored = useDraftValue(sessionId, ({ text }) => (sizesItself ? undefined : text.slice(0, mirroredLength)))
  const input = useRef<HTMLTextAreaElement>(null)
  // Suggestions follow typing only: not a recalled prompt, nor a caret that merely passes an @.
  const [typed, setTyped] = useState<{ text: string; caret: number }>()
  const unchanged = useDraftValue(sessionId, ({ text }) => text === typed?.text)
  const trigger = typed && unchanged ? triggerAt(typed.text, typed.caret) : undefined
  const suggestions = useOptions(useSuggestions(sessionId, trigger, commands, complete), trigger?.query ?? '')
  const recall = useRecall(sessionId)

  useRequestedFocus(sessionId, input)

  // The text goes to the element directly, so that a plain key renders nothing.
  useLayoutEffect(
    () =>
      watchDraft(sessionId, ({ text }) => {
        if (input.current && input.current.value !== text) input.current.value = text
      }),
    [sessionId],
  )

  function complete(word: string): void {
    if (!trigger || !typed) return
    const head = `${typed.text.slice(0, trigger.start)}${word} `
    setDraft(sessionId, { text: head + typed.text.slice(typed.caret).replace(/^ /, '') })
    input.current?.setSelectionRange(head.length, head.length)
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (isComposing(event.nativeEvent)) return
    // A command that is typed in full needs no completing, so Enter sends it.
    const typedInFull = suggestions.options[suggestions.highlighted]?.key === event.currentTarget.value
    if (suggestions.handleKey(event, typedInFull ? ['Tab'] : ['Enter', 'Tab']) || recall(event)) return
    if (event.key === 'Escape' && trigger) {
      event.preventDefault()
      setTyped(undefined)
    } else if (event.key === 'Enter' && !event.shiftKey && !event.altKey) {
      event.preventDefault()
      // An Enter that is still held from opening this session must not send its draft.
      if (!event.repeat) onSend()
    }
  }

  function onPaste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData
    // Spreadsheets and word processors put a picture of the selection beside its text.
    if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return
    event.preventDefault()
    onType()
    void attachFiles(sessionId, [...files])
  }

  return (
    <>
      <OptionList floating label="Suggestions" state={suggestions} className={styles.suggestions} />
      <div className={styles.grower} data-text={mirrored}>
        <textarea
          ref={input}
          aria-label="Message"
          rows={1}
          placeholder={placeholder}
          onChange={({ target: { value: text, selectionStart: caret } }) => {
            setDraft(sessionId, { text })
            setTyped(triggerAt(text, caret) && { text, caret })
            onType()
          }}
          onSelect={({ currentTarget }) => {
            if (trigger && currentTarget.selectionStart !== typed?.caret) setTyped(undefined)
          }}
          onBlur={() => setTyped(undefined)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          {...suggestions.fieldProps}
        />
      </div>
    </>
  )
}
