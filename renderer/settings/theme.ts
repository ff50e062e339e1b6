import { Monitor, Moon, Sun } from 'lucide-react'
import { inBrowser, useEnvironment } from '../app/index.ts'
import { call, useConnectionStatus } from '../connection/index.ts'

export const themes = [
  { value: 'system', label: 'System', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
] as const

export const setTheme = (theme: (typeof themes)[number]['value']): Promise<void> =>
  call('settings.set', { path: ['theme'], value: theme === 'system' ? undefined : theme })

/** Keeps `data-theme` on the page at light or dark, by the setting or else by the system. */
export function followTheme(): void {
  const prefersDark = matchMedia('(prefers-color-scheme: dark)')
  function apply(): void {
    const { settings, settingsFailed } = useEnvironment.getState()
    const expected = !settings && !settingsFailed && useConnectionStatus.getState() !== 'lost'
    // The page is blank until it has a theme. The desktop need not wait: it gives the setting as the system's theme.
    if (expected && inBrowser) return
    const theme = settings?.settings.theme ?? 'system'
    document.documentElement.dataset.theme = theme === 'system' ? (prefersDark.matches ? 'dark' : 'light') : theme
  }
  prefersDark.addEventListener('change', apply)
  useEnvironment.subscribe(apply)
  useConnectionStatus.subscribe(apply)
  apply()
}
