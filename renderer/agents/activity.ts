import { create } from 'zustand'
import type { WeftError } from '../../common/errors.ts'
import { until } from '../app/index.ts'
import { call, subscribe } from '../connection/index.ts'
import { toastError } from '../ui/index.ts'

/** What is being done to an agent. It is kept outside React, so that an install goes on when the page is left. */
export type Activity =
  | { readonly type: 'checking' }
  | { readonly type: 'installing'; readonly progress: string; readonly cancel: () => void }
  | { readonly type: 'install-failed'; readonly error: WeftError }

const useActivities = create<ReadonlyMap<string, Activity | undefined>>(() => new Map())

const set = (agent: string, activity: Activity | undefined): void =>
  useActivities.setState((all) => new Map(all).set(agent, activity), true)

export const useActivity = (agent: string): Activity | undefined => useActivities((all) => all.get(agent))

/** Makes a call that ends with a new status for the agent. */
async function checkAfter(method: 'agents.check' | 'agents.logout', agent: string): Promise<void> {
  const now = useActivities.getState().get(agent)?.type
  if (now === 'checking' || now === 'installing') return
  set(agent, { type: 'checking' })
  await call(method, { agent }).catch(toastError)
  if (useActivities.getState().get(agent)?.type === 'checking') set(agent, undefined)
}

export const check = (agent: string): Promise<void> => checkAfter('agents.check', agent)
export const logOut = (agent: string): Promise<void> => checkAfter('agents.logout', agent)

export function install(agent: string): void {
  const unsubscribe = subscribe('agents.install', () => ({ agent }), {
    once: true,
    onValue: report,
    onEnd: () => set(agent, undefined),
    onError: (error) => set(agent, { type: 'install-failed', error }),
  })
  report('Starting npm')

  function report(progress: string): void {
    set(agent, { type: 'installing', progress, cancel })
  }

  function cancel(): void {
    unsubscribe()
    set(agent, undefined)
  }
}

/** Installs the adapter of an agent that lacks nothing else. The Agents page shows the progress. */
export function installAdapter(agent: string): Promise<void> {
  if (useActivities.getState().get(agent)?.type !== 'installing') install(agent)
  return until(useActivities, (all) => all.get(agent)?.type !== 'installing').then(() => {
    const outcome = useActivities.getState().get(agent)
    if (outcome?.type === 'install-failed') throw outcome.error
  })
}
