import { call } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'
import { openSession } from './navigation.ts'

interface Notice {
  readonly title: string
  readonly body: string
  /** Opened by a click. A newer notice of the same session replaces the older one. */
  readonly sessionId: string
}

/** Shows a system notification, unless the window is in front. */
export function notify({ title, body, sessionId }: Notice): void {
  if (document.hasFocus() || globalThis.Notification?.permission !== 'granted') return
  new Notification(title, { body, tag: sessionId }).addEventListener('click', () => {
    focus()
    attempt(() => call('host.focus', {}))
    openSession(sessionId)
  })
}

let asked = false

/** A browser needs permission, and may be asked for it only after a click or a key press. The desktop app needs none. */
export function askToNotify(): void {
  if (asked || globalThis.Notification?.permission !== 'default') return
  asked = true
  void Notification.requestPermission()
}
