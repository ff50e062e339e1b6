import { Tooltip } from '@base-ui/react/tooltip'
import { type ReactNode, useEffect, useState } from 'react'
import { Kbd } from './indicators.tsx'
import styles from './popup.module.css'

const delay = 500

/** One tooltip serves every element with `data-tooltip`, so that a row in a long list pays nothing for having one. */
export function Tooltips(): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement>()

  useEffect(() => {
    let timer: number | undefined
    let current: HTMLElement | undefined
    function aim(target: EventTarget | null): void {
      const next = (target instanceof Element && target.closest<HTMLElement>('[data-tooltip]')) || undefined
      if (next === current) return
      current = next
      clearTimeout(timer)
      setAnchor(undefined)
      if (next) timer = setTimeout(() => next.isConnected && setAnchor(next), delay)
    }

    const listening = new AbortController()
    const options = { signal: listening.signal, capture: true, passive: true }
    document.addEventListener('pointerover', (event) => aim(event.target), options)
    document.addEventListener('keyup', (event) => event.key === 'Tab' && aim(event.target), options)
    for (const type of ['pointerdown', 'keydown', 'focusout', 'wheel']) {
      document.addEventListener(type, () => aim(null), options)
    }
    return () => {
      listening.abort()
      clearTimeout(timer)
    }
  }, [])

  if (!anchor) return null
  const { tooltip, shortcut } = anchor.dataset
  return (
    <Tooltip.Root open>
      <Tooltip.Portal>
        <Tooltip.Positioner anchor={anchor} side="bottom" sideOffset={6} className={styles.tooltipPositioner}>
          <Tooltip.Popup className={styles.tooltip} aria-hidden>
            {tooltip}
            {shortcut && <Kbd shortcut={shortcut} />}
          </Tooltip.Popup>
        </Tooltip.Positioner>
      </Tooltip.Portal>
    </Tooltip.Root>
  )
}
