import { expect, test, vi } from 'vitest'
import { commandIds, windowCommands } from '../../../common/commands.ts'

async function on(userAgent: string) {
  vi.resetModules()
  vi.stubGlobal('navigator', { userAgent })
  return import('../../../renderer/ui/shortcuts.ts')
}

const press = (key: string, code: string, ...held: string[]) => ({
  key,
  code,
  ctrlKey: held.includes('ctrl'),
  metaKey: held.includes('meta'),
  altKey: held.includes('alt'),
  shiftKey: held.includes('shift'),
})

test('Mod is Command on a Mac and Control elsewhere', async () => {
  const mac = await on('Macintosh')
  expect(mac.matchesShortcut(press('k', 'KeyK', 'meta'), 'Mod+K')).toBe(true)
  expect(mac.matchesShortcut(press('k', 'KeyK', 'ctrl'), 'Mod+K')).toBe(false)
  expect(mac.formatShortcut('Mod+Shift+K')).toBe('⌘⇧K')

  const linux = await on('X11; Linux')
  expect(linux.matchesShortcut(press('k', 'KeyK', 'ctrl'), 'Mod+K')).toBe(true)
  expect(linux.matchesShortcut(press('K', 'KeyK', 'ctrl', 'shift'), 'Mod+K')).toBe(false)
  expect(linux.formatShortcut('Mod+Shift+K')).toBe('Ctrl+Shift+K')
})

test('shortcuts work on other keyboard layouts', async () => {
  const { matchesShortcut } = await on('Windows')
  const dvorak = press('t', 'KeyK', 'ctrl')
  expect([matchesShortcut(dvorak, 'Mod+T'), matchesShortcut(dvorak, 'Mod+K')]).toEqual([true, false])
  expect(matchesShortcut(press('л', 'KeyK', 'ctrl'), 'Mod+K')).toBe(true)
  expect(matchesShortcut(press('&', 'Digit1', 'ctrl'), 'Mod+1')).toBe(true)
  expect(matchesShortcut(press('|', 'Backslash', 'ctrl', 'shift'), 'Mod+Shift+\\')).toBe(true)
})

test('a character that is typed with AltGr is no shortcut', async () => {
  const { matchesShortcut } = await on('Windows')
  expect(matchesShortcut(press('\\', 'Minus', 'ctrl', 'alt'), 'Mod+\\')).toBe(false)
  expect(matchesShortcut(press(']', 'Digit9', 'ctrl', 'alt'), 'Alt+]')).toBe(false)
})

test.each(['shortcut', 'browserShortcut'] as const)('no two commands share a %s', (host) => {
  const shortcuts = commandIds.flatMap((id) => windowCommands[id][host] ?? windowCommands[id].shortcut ?? [])
  expect(shortcuts).toEqual([...new Set(shortcuts)])
})
