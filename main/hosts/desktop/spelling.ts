import { app, type MenuItemConstructorOptions, session } from 'electron'
import { readWindowState, saveWindowState } from './window-state.ts'

/** Only macOS never downloads a dictionary, and Weft opens no connection that the user has not asked for. */
const BUILT_IN = process.platform === 'darwin'

const isOn = (): boolean => readWindowState().spellCheck ?? BUILT_IN

export function applySpellCheck(): void {
  const { defaultSession } = session
  const on = isOn()
  defaultSession.setSpellCheckerEnabled(on)
  if (BUILT_IN) return
  const language = defaultSession.availableSpellCheckerLanguages.includes(app.getLocale()) ? app.getLocale() : 'en-US'
  defaultSession.setSpellCheckerLanguages(on ? [language] : [])
}

export const spellCheckItem = (): MenuItemConstructorOptions => ({
  label: BUILT_IN ? 'Check Spelling' : 'Check Spelling (Downloads a Dictionary)',
  type: 'checkbox',
  checked: isOn(),
  click: ({ checked }) => {
    saveWindowState({ spellCheck: checked })
    applySpellCheck()
  },
})
