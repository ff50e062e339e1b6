import { Fragment, type ReactNode } from 'react'
import type { Snippet } from '../../common/history.ts'

export function Marked({ snippet: { text, marks } }: { readonly snippet: Snippet }): ReactNode {
  return (
    <>
      {marks.map(([start, end], position) => (
        <Fragment key={start}>
          {text.slice(marks[position - 1]?.[1] ?? 0, start)}
          <mark>{text.slice(start, end)}</mark>
        </Fragment>
      ))}
      {text.slice(marks.at(-1)?.[1] ?? 0)}
    </>
  )
}
