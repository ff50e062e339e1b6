import { useCallback, useEffect, useState } from 'react'
import type { WeftError } from '../../common/errors.ts'
import { call, type CallResult, type CallTag, type FeedTag, type FeedValue, type Payload, subscribe } from './calls.ts'

export interface Loaded<T> {
  readonly value?: T
  readonly error?: WeftError
  /** No answer for the present payload has come yet. */
  readonly loading: boolean
}

interface Keyed<T> {
  readonly key?: string
  readonly value?: T
  readonly error?: WeftError
}

/** The latest value of a feed. Payloads are compared by content, and no payload means no feed. */
export function useFeed<Tag extends FeedTag>(tag: Tag, payload: Payload<Tag> | undefined): Loaded<FeedValue<Tag>> {
  const key = JSON.stringify(payload) as string | undefined
  const [latest, setLatest] = useState<Keyed<FeedValue<Tag>>>({})
  useEffect(() => {
    if (key === undefined) return undefined
    return subscribe(tag, () => JSON.parse(key), {
      onValue: (value) => setLatest({ key, value }),
      onError: (error) => setLatest({ key, error }),
    })
  }, [tag, key])
  return latest.key === key
    ? { value: latest.value, error: latest.error, loading: false }
    : { loading: key !== undefined }
}

/** The result of a call. While a new payload is loading, `value` is still the earlier one, so that lists do not blink. */
export function useCall<Tag extends CallTag>(
  tag: Tag,
  payload: Payload<Tag> | undefined,
): Loaded<CallResult<Tag>> & { readonly reload: () => void } {
  const key = JSON.stringify(payload) as string | undefined
  const [latest, setLatest] = useState<Keyed<CallResult<Tag>>>({})
  const [round, setRound] = useState(0)
  useEffect(() => {
    if (key === undefined) return undefined
    let wanted = true
    call(tag, JSON.parse(key)).then(
      (value: unknown) => wanted && setLatest({ key, value } as Keyed<CallResult<Tag>>),
      (error: WeftError) => wanted && setLatest({ key, error }),
    )
    return () => {
      wanted = false
    }
  }, [tag, key, round])
  const reload = useCallback(() => setRound((count) => count + 1), [])
  return key === undefined
    ? { loading: false, reload }
    : { value: latest.value, error: latest.error, loading: latest.key !== key, reload }
}
