import { type CSSProperties, memo, type ReactNode, type RefObject, useEffect, useRef, useState } from 'react'
import { shallow } from 'zustand/shallow'
import { useTurn } from './use-turn.ts'

const margin = '1200px 0px'
const waiting = new WeakMap<Element, () => void>()
const observer = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && waiting.get(target)?.()),
  { rootMargin: margin, scrollMargin: margin },
)

/** Whether an element has come near the screen, or was ever wanted `atOnce`. It stays true. */
export function useNear(
  element: RefObject<Element | null>,
  { atOnce = false, watch = true }: { atOnce?: boolean; watch?: boolean } = {},
): boolean {
  const [near, setNear] = useState(atOnce)
  if (atOnce && !near) setNear(true)
  useEffect(() => {
    const target = element.current
    if (near || !watch || !target) return undefined
    waiting.set(target, () => setNear(true))
    observer.observe(target)
    return () => observer.unobserve(target)
  }, [element, near, watch])
  return near
}

const groupSize = 32
/** The end of a text is what a reader who follows it sees first. */
const eagerAtEnd = 2
const fillInDelayMs = 600

const skippable = (height: number): CSSProperties => ({
  contentVisibility: 'auto',
  containIntrinsicHeight: `auto ${Math.round(height)}px`,
})
const alwaysShown: CSSProperties = { contain: 'layout style', containIntrinsicHeight: 'auto 0px' }

interface Drawing<T> {
  /** Keep its identity stable. While `near` is false it should give plain text, so that copying still takes it all. */
  readonly draw: (piece: T, near: boolean, index: number) => ReactNode
  readonly guessHeight: (piece: T) => number
  /** Pieces some screens away are drawn in full too, once there is time, for screen readers and for quick scrolling. */
  readonly fillsIn?: boolean
}

interface PieceProps<T> extends Drawing<T> {
  readonly piece: T
  readonly index: number
  readonly atEnd: boolean
  readonly watch: boolean
}

function PieceView<T>({ piece, index, atEnd, watch, draw, guessHeight, fillsIn = false }: PieceProps<T>): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const near = useNear(element, { atOnce: atEnd || index === 0, watch })
  const filled = useTurn(fillsIn && watch && !near, fillInDelayMs)
  return (
    <div ref={element} style={atEnd ? alwaysShown : skippable(guessHeight(piece))}>
      {draw(piece, near || filled, index)}
    </div>
  )
}
const Piece = memo(PieceView) as typeof PieceView

interface GroupProps<T> extends Drawing<T> {
  readonly pieces: readonly T[]
  readonly first: number
  /** Pieces from this index on are at the end of the text. */
  readonly end: number
}

function GroupView<T>({ pieces, first, end, ...drawing }: GroupProps<T>): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const atEnd = end < first + pieces.length
  const near = useNear(element, { atOnce: atEnd })
  const height = (): number => pieces.reduce((sum, piece) => sum + drawing.guessHeight(piece), 0)
  return (
    <div ref={element} style={atEnd ? alwaysShown : skippable(height())}>
      {pieces.map((piece, at) => (
        <Piece key={at} piece={piece} index={first + at} atEnd={first + at >= end} watch={near} {...drawing} />
      ))}
    </div>
  )
}
const Group = memo(
  GroupView,
  (a, b) => a.end === b.end && a.draw === b.draw && shallow(a.pieces, b.pieces),
) as typeof GroupView

/**
 * Long content, of which only what is near the screen is drawn in full and laid out.
 * Pieces are grouped, so that a frame costs little even with thousands of them.
 */
export function Pieces<T>({ pieces, ...drawing }: Drawing<T> & { readonly pieces: readonly T[] }): ReactNode {
  return Array.from({ length: Math.ceil(pieces.length / groupSize) }, (_, group) => {
    const first = group * groupSize
    const end = Math.min(pieces.length - eagerAtEnd, first + groupSize)
    return <Group key={group} pieces={pieces.slice(first, first + groupSize)} first={first} end={end} {...drawing} />
  })
}
