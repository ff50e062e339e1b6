import { create } from 'zustand'
import type { HostInfo } from '../../common/contract/host.ts'
import type { SettingsState } from '../../common/settings.ts'
import { call, subscribe, useConnectionStatus } from '../connection/index.ts'
import { attempt, toastError } from '../ui/index.ts'
import { until } from './until.ts'

interface Environment {
  readonly settings?: SettingsState
  /** Main could not give the settings, so they are not worth waiting for. */
  readonly settingsFailed?: boolean
  readonly host?: HostInfo
}

export const useEnvironment = create<Environment>(() => ({}))

/** Resolves once main can be reached. */
export const connected = (): Promise<void> => until(useConnectionStatus, (status) => status === 'open')

export function followEnvironment(): void {
  subscribe('settings.watch', () => ({}), {
    onValue: (settings) => useEnvironment.setState({ settings }),
    onError(error) {
      toastError(error)
      useEnvironment.setState({ settingsFailed: true })
    },
  })
  // On each connection, since the first may be lost before it answers.
  const askHost = (status: string): void => {
    if (status === 'open') attempt(async () => useEnvironment.setState({ host: await call('host.info', {}) }))
  }
  askHost(useConnectionStatus.getState())
  useConnectionStatus.subscribe(askHost)
}

export const useSettings = (): SettingsState | undefined => useEnvironment((state) => state.settings)

export const useHost = (): HostInfo | undefined => useEnvironment((state) => state.host)

export const inBrowser = location.protocol.startsWith('http') && !navigator.userAgent.includes('Electron')

/** Writes the home folder as ~. */
export function shortPath(path: string): string {
  const home = useEnvironment.getState().host?.home
  return home && path.startsWith(home) && /^([/\\]|$)/.test(path.slice(home.length))
    ? `~${path.slice(home.length)}`
    : path
}

/** A path as the user thinks of it: from the session's folder, when it is in there. */
export const shownPath = (path: string, folder: string | undefined): string =>
  folder && path.startsWith(folder) && /^[/\\]./.test(path.slice(folder.length))
    ? path.slice(folder.length + 1)
    : shortPath(path)
