import { type Session, shell, type WebContents } from 'electron'

const GRANTED = new Set(['notifications', 'clipboard-sanitized-write'])

function openOutside(url: string): void {
  if (/^(https?|mailto):/i.test(url)) void shell.openExternal(url)
}

/** The window shows agents' output, so it goes nowhere and opens nothing inside the app. */
export function confine(contents: WebContents, page: string): void {
  contents.setWindowOpenHandler(({ url }) => {
    openOutside(url)
    return { action: 'deny' }
  })
  contents.on('will-navigate', (event) => {
    // Reloading is the one navigation that the window needs.
    if (!event.url.startsWith(page)) event.preventDefault()
  })
  contents.on('will-attach-webview', (event) => event.preventDefault())
}

export function limitPermissions(session: Session): void {
  session.setPermissionRequestHandler((_, permission, answer) => answer(GRANTED.has(permission)))
  session.setPermissionCheckHandler((_, permission) => GRANTED.has(permission))
}
