import { type ReactNode, useState } from 'react'
import { Button } from '../../ui/index.ts'

interface SomeProps<T> {
  readonly of: readonly T[]
  readonly first?: number
  /** The place of a value that has to be shown. */
  readonly including?: number
  readonly draw: (value: T, index: number) => ReactNode
}

/** The start of a list that an agent could make any length, and the rest on request. */
export function Some<T>({ of: values, first = 50, including = -1, draw }: SomeProps<T>): ReactNode {
  const [shown, setShown] = useState(first)
  if (including >= shown) setShown(including + 1)
  const left = values.length - shown
  return (
    <>
      {values.slice(0, shown).map(draw)}
      {left > 0 && (
        <Button size="small" variant="ghost" onClick={() => setShown(shown + 4 * first)}>
          Show more ({left} left)
        </Button>
      )}
    </>
  )
}
