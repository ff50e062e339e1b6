import { useEffect, useMemo, useState } from 'react'

const perTask = 256

interface Taken<T> {
  readonly source: Iterator<T>
  readonly pieces: readonly T[]
  readonly done: boolean
}

function takeMore<T>(source: Iterator<T>, earlier: readonly T[]): Taken<T> {
  const pieces = [...earlier]
  while (pieces.length < earlier.length + perTask) {
    const next = source.next()
    if (next.done) return { source, pieces, done: true }
    pieces.push(next.value)
  }
  return { source, pieces, done: false }
}

/** What `read` yields: some hundreds of pieces at once, and any more over the following tasks. Keep `read` stable. */
export function useGradually<T>(read: () => Iterator<T>): readonly T[] {
  const first = useMemo(() => takeMore(read(), []), [read])
  const [later, setLater] = useState(first)
  const { source, pieces, done } = later.source === first.source ? later : first
  useEffect(() => {
    if (done) return undefined
    const timer = setTimeout(() => setLater(takeMore(source, pieces)), 20)
    return () => clearTimeout(timer)
  }, [source, pieces, done])
  return pieces
}
