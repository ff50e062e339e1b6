// While main cannot be reached, a draft is kept in the browser's own storage, for the next page that opens its session.

const keyOf = (sessionId: string): string => `unstored draft ${sessionId}`

export const dropSpare = (sessionId: string): void => localStorage.removeItem(keyOf(sessionId))

export function keepSpare(sessionId: string, draft: object): void {
  // Images may be more than the browser allows.
  for (const kept of [draft, { ...draft, attachments: [] }]) {
    try {
      return localStorage.setItem(keyOf(sessionId), JSON.stringify(kept))
    } catch {}
  }
}

export function takeSpare<Draft>(sessionId: string): Draft | undefined {
  const json = localStorage.getItem(keyOf(sessionId))
  dropSpare(sessionId)
  return json === null ? undefined : (JSON.parse(json) as Draft)
}
