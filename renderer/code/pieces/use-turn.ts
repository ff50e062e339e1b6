import { useEffect, useState } from 'react'

const queue = new Set<() => void>()
let timer: number | undefined

function next(): void {
  const [take] = queue
  timer = take && setTimeout(next, 8)
  if (!take) return
  queue.delete(take)
  take()
}

/** Becomes true some time after it is `wanted`, for one component at a time, so that their renders make no long task. */
export function useTurn(wanted: boolean, delayMs = 0): boolean {
  const [come, setCome] = useState(false)
  useEffect(() => {
    if (!wanted || come) return undefined
    const take = (): void => setCome(true)
    const joining = setTimeout(() => {
      queue.add(take)
      timer ??= setTimeout(next)
    }, delayMs)
    return () => {
      clearTimeout(joining)
      queue.delete(take)
    }
  }, [wanted, come, delayMs])
  return come
}
