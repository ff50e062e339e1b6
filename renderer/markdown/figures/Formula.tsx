import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { pieceLength } from '../../code/index.ts'
import { cx } from '../../ui/index.ts'
import styles from './figures.module.css'

let loaded: typeof import('./typeset.ts') | undefined

/** TeX, typeset. It shows its source until the typesetter has loaded, and when that cannot read it. */
export function Formula({ tex, display }: { readonly tex: string; readonly display: boolean }): ReactNode {
  const element = useRef<HTMLSpanElement>(null)
  const [typesetter, setTypesetter] = useState(loaded)
  useLayoutEffect(() => {
    const target = element.current
    if (!target) return
    target.textContent = tex
    if (!typesetter) import('./typeset.ts').then((module) => setTypesetter((loaded = module)), console.warn)
    try {
      if (tex.length <= pieceLength) typesetter?.typeset(tex, target, display)
    } catch {
      target.textContent = tex
    }
    // What scrolls must be within reach of the keyboard.
    if (display && target.scrollWidth > target.clientWidth) target.tabIndex = 0
  }, [tex, display, typesetter])
  return <span ref={element} data-unread className={cx(styles.formula, display && styles.display)} />
}
