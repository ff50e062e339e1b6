import { type ReactNode, useEffect, useState } from 'react'
import { useReader } from './context.ts'
import styles from './Transcript.module.css'

const pauseMs = 300

/** Holds a spinner still while text flows: the text shows the progress, and even a paused animation adds to every frame. */
export function Activity({ children }: { readonly children: ReactNode }): ReactNode {
  const { feed } = useReader()
  const [flowing, setFlowing] = useState(false)
  useEffect(() => {
    let timer: number | undefined
    const stop = feed.store.subscribe(({ items, itemCount = 0 }, before) => {
      const last = items.get(itemCount - 1)
      if (last?.type !== 'text' || last === before.items.get(last.index)) return
      setFlowing(true)
      clearTimeout(timer)
      timer = setTimeout(() => setFlowing(false), pauseMs)
    })
    return () => {
      stop()
      clearTimeout(timer)
    }
  }, [feed])
  return <div className={flowing ? styles.still : undefined}>{children}</div>
}
