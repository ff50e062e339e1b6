import { WebLinksAddon } from '@xterm/addon-web-links'
import { type ITerminalInitOnlyOptions, type ITerminalOptions, type ITheme, Terminal } from '@xterm/xterm'
import '@xterm/xterm/css/xterm.css'

/** The sixteen colours of a terminal, from the window's own. */
const colorTokens = {
  red: '--danger',
  green: '--success',
  yellow: '--warning',
  blue: '--agent-3',
  magenta: '--agent-4',
  cyan: '--agent-8',
}

function themeOf(box: HTMLElement): ITheme {
  const style = getComputedStyle(box)
  const colors = Object.entries(colorTokens).flatMap(([name, token]) =>
    [name, `bright${name.replace(/^./, (first) => first.toUpperCase())}`].map((key) => [
      key,
      style.getPropertyValue(token),
    ]),
  )
  const { color, backgroundColor } = style
  const plain = { foreground: color, cursor: color, background: backgroundColor, cursorAccent: backgroundColor }
  return { ...Object.fromEntries(colors), ...plain, selectionBackground: '#8288ff55' }
}

function openLink(_: MouseEvent, address: string): void {
  window.open(address, '_blank', 'noreferrer')
}

/** Draws a terminal in `box`, in the font and colours that `box` has. It follows the theme until it is disposed. */
export function createTerminal(box: HTMLElement, options: ITerminalOptions & ITerminalInitOnlyOptions): Terminal {
  const terminal = new Terminal({
    fontFamily: getComputedStyle(box).fontFamily,
    fontSize: 12,
    linkHandler: { activate: openLink },
    minimumContrastRatio: 4.5,
    theme: themeOf(box),
    ...options,
  })
  const themeChanges = new MutationObserver(() => (terminal.options.theme = themeOf(box)))
  terminal.loadAddon({
    activate: () => themeChanges.observe(document.documentElement, { attributeFilter: ['data-theme'] }),
    dispose: () => themeChanges.disconnect(),
  })
  terminal.loadAddon(new WebLinksAddon(openLink))
  terminal.open(box)
  return terminal
}
