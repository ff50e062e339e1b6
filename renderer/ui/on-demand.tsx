import { type ComponentType, type ReactNode, useEffect, useState } from 'react'

/** Long enough after the start for the window to be up, and its tabs back. */
const fetchAfter = 2000

/**
 * A screen whose code is left out of the start, and fetched soon after or when it is first shown. React's own `lazy`
 * holds a screen back for 300 ms however fast it loads, and what is typed meanwhile is lost.
 */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  { prefetch = true } = {},
): ComponentType<Props> {
  let fetched: { default: ComponentType<Props> } | undefined
  const fetchCode = async (): Promise<typeof fetched> => (fetched ??= await load())
  // A failure is reported when the screen is asked for.
  if (prefetch) setTimeout(() => void fetchCode().catch(() => {}), fetchAfter)

  return function OnDemand(props: Props): ReactNode {
    const [code, setCode] = useState(fetched)
    useEffect(() => {
      if (code) return
      fetchCode().then(setCode, (error: unknown) =>
        setCode(() => {
          throw error
        }),
      )
    }, [code])
    return code && <code.default {...props} />
  }
}
