import type { ReactNode } from 'react'
import styles from './colored.module.css'
import { palette, type Runs } from './palette.ts'

const classes = Object.keys(palette).map((name) => styles[name])

/** The characters of a line from `start` to `end`, in their colours. What `runs` do not reach is plain. */
export function colored(line: string, runs: Runs = [], start = 0, end = line.length): ReactNode[] {
  const nodes: ReactNode[] = []
  let at = start
  for (let run = 0; at < end; run += 2) {
    const color = classes[runs[run + 1] ?? 0]
    const stop = !color && run + 2 >= runs.length ? end : Math.min(runs[run] ?? end, end)
    if (stop <= at) continue
    const text = line.slice(at, stop)
    nodes.push(
      color ? (
        <span key={run} className={color}>
          {text}
        </span>
      ) : (
        text
      ),
    )
    at = stop
  }
  return nodes
}
