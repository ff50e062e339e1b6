import type { StoreApi } from 'zustand'

/** Resolves once a store's state passes the test. */
export function until<State>(store: StoreApi<State>, test: (state: State) => boolean): Promise<void> {
  return new Promise((resolve) => {
    if (test(store.getState())) return resolve()
    const stop = store.subscribe((state) => {
      if (!test(state)) return
      stop()
      resolve()
    })
  })
}
