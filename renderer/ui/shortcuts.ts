export const isMac = navigator.userAgent.includes('Mac')

const symbols: Readonly<Record<string, string>> = {
  ...(isMac ? { Mod: '⌘', Ctrl: '⌃', Alt: '⌥', Shift: '⇧', Enter: '↩' } : { Mod: 'Ctrl' }),
  Escape: 'Esc',
  Up: '↑',
  Down: '↓',
  Left: '←',
  Right: '→',
}

/** A shortcut such as `Mod+Shift+K` as this platform writes it. */
export const formatShortcut = (shortcut: string): string =>
  shortcut
    .split('+')
    .map((key) => symbols[key] ?? key)
    .join(isMac ? '' : '+')

type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>

const punctuation: Readonly<Record<string, string>> = {
  BracketLeft: '[',
  BracketRight: ']',
  Backquote: '`',
  Backslash: '\\',
  Comma: ',',
  Period: '.',
  Slash: '/',
}

/** Shift, Option and non-Latin layouts change the character, so those presses go by the key's place. */
function keyName({ key, code, shiftKey }: KeyPress): string {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase()
  if (key.length > 1 && key !== 'Dead') return key.replace('Arrow', '')
  if (!shiftKey && Object.values(punctuation).includes(key)) return key
  return punctuation[code] ?? code.replace(/^(Key|Digit)/, '')
}

/** Whether a key press is `shortcut`, in which `Mod` is Command on a Mac and Control elsewhere. */
export function matchesShortcut(press: KeyPress, shortcut: string | undefined): boolean {
  if (!shortcut) return false
  const keys = shortcut.replace('Mod', isMac ? 'Meta' : 'Ctrl').split('+')
  return (
    keys.includes('Ctrl') === press.ctrlKey &&
    keys.includes('Meta') === press.metaKey &&
    keys.includes('Alt') === press.altKey &&
    keys.includes('Shift') === press.shiftKey &&
    keys.at(-1) === keyName(press)
  )
}

/** Safari ends the composition before the key press that confirms it, and marks that press with code 229 only. */
export const isComposing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229
