import { useEffect, useMemo, useState } from 'react'
import { toastError } from '../../ui/index.ts'
import { callsTo } from '../worker-calls.ts'
import { compare, type Comparison, type Texts } from './make-patch.ts'

const compareInWorker = callsTo<Texts, Comparison>(
  () => new Worker(new URL('./worker.ts', import.meta.url), { type: 'module', name: 'diff' }),
)

/** Texts this short take less time to compare than to send away. */
const shortLength = 4000

/** Undefined while long texts are being compared, and for no texts. */
export function useComparison({ oldText = null, newText, whole }: Partial<Texts>): Comparison | undefined {
  const texts = useMemo(
    () => (newText === undefined ? undefined : { oldText, newText, whole }),
    [oldText, newText, whole],
  )
  const short = (oldText?.length ?? 0) + (newText?.length ?? 0) < shortLength
  const immediate = useMemo(() => (texts && short ? compare(texts) : undefined), [texts, short])
  const [later, setLater] = useState<{ texts: Texts; comparison: Comparison }>()
  useEffect(() => {
    if (!texts || short) return undefined
    let wanted = true
    compareInWorker(texts).then((comparison) => wanted && setLater({ texts, comparison }), toastError)
    return () => {
      wanted = false
    }
  }, [texts, short])
  return later && later.texts === texts ? later.comparison : immediate
}
