export { settingsPages } from './pages.ts'
export { Settings, SettingsNavigation } from './Settings.tsx'
export { ShortcutsDialog } from './Shortcuts.tsx'
export { followTheme, setTheme, themes } from './theme.ts'
