import { Monitor, Moon, Sun } from 'lucide-react'
import { useEnvironment } from '../app/index.ts'
import { call } from '../connection/index.ts'

export const themes = [
  { value: 'system', label: 'System', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
] as const

export const setTheme = (theme: (typeof themes)[number]['value']): Promise<void> =>
  call('settings.set', { path: ['theme'], value: theme === 'system' ? undefined : theme })

/** The page is blank until it has a theme, so settings that are this late are not waited for. */
const longestWait = 1000

/** Keeps `data-theme` on the page at light or dark, by the setting or else by the system. */
export function followTheme(): void {
  const prefersDark = matchMedia('(prefers-color-scheme: dark)')
  let waiting = true
  function apply(): void {
    const { settings } = useEnvironment.getState()
    if (waiting && !settings) return
    const theme = settings?.settings.theme ?? 'system'
    document.documentElement.dataset.theme = theme === 'system' ? (prefersDark.matches ? 'dark' : 'light') : theme
  }
  prefersDark.addEventListener('change', apply)
  useEnvironment.subscribe(apply)
  setTimeout(() => {
    waiting = false
    apply()
  }, longestWait)
}
