import { useEffect, useState } from 'react'

/** `value`, once it has stopped changing for a moment. Values are compared by content. */
export function useSettled<T>(value: T, delay = 200): T {
  const key = JSON.stringify([value])
  const [settled, setSettled] = useState(key)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(key), delay)
    return () => clearTimeout(timer)
  }, [key, delay])
  return ((JSON.parse(settled) as [T | null])[0] ?? undefined) as T
}
