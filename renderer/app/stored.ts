import { call, subscribe, useConnectionStatus } from '../connection/index.ts'

const version = 1
const pause = 200

interface Write {
  readonly key: string
  readonly sessionId?: string
  readonly value: () => unknown
}

const slotOf = (key: string, sessionId?: string): string => `${key} ${sessionId}`
const isOpen = (): boolean => useConnectionStatus.getState() === 'open'

const unsaved = new Map<string, Write>()
const pausing = new Set<string>()
/** How many writes main has yet to confirm, by slot. */
const inFlight = new Map<string, number>()
/** Tells this window's writes from those of others. */
const writer = Math.random().toString(36).slice(2)

/** Anything that `writeStored` did not write, such as a later version's format, reads as nothing. */
function parse<T>(json: string | null): { value?: T; writer?: string } {
  try {
    const stored = JSON.parse(json ?? '{}') as { version?: number; value?: T; writer?: string }
    return stored.version === version ? stored : {}
  } catch {
    return {}
  }
}

export async function readStored<T>(key: string, sessionId?: string): Promise<T | undefined> {
  const waiting = unsaved.get(slotOf(key, sessionId))
  if (waiting) return waiting.value() as T | undefined
  return parse<T>(await call('view.read', { key, sessionId }).catch(() => null)).value
}

/** Follows what other windows store under a key, until the returned function is called. */
export function watchStored<T>(key: string, sessionId: string, onChange: (value: T | undefined) => void): () => void {
  return subscribe('view.watch', () => ({ key, sessionId }), {
    onValue(json) {
      const stored = parse<T>(json)
      if (stored.writer !== writer) onChange(stored.value)
    },
  })
}

export const isStored = (key: string, sessionId?: string): boolean =>
  !unsaved.has(slotOf(key, sessionId)) && !inFlight.get(slotOf(key, sessionId))

function save(slot: string): boolean {
  const write = unsaved.get(slot)
  if (!write || !isOpen()) return false
  unsaved.delete(slot)
  const { key, sessionId } = write
  const value = write.value()
  const count = (change: number): unknown => inFlight.set(slot, (inFlight.get(slot) ?? 0) + change)
  count(1)
  call('view.write', { key, sessionId, value: value === undefined ? null : JSON.stringify({ version, writer, value }) })
    .catch(() => {
      if (!isOpen() && !unsaved.has(slot)) unsaved.set(slot, write)
    })
    .finally(() => count(-1))
  return true
}

function saveAndPause(slot: string): void {
  if (save(slot)) setTimeout(saveAndPause, pause, slot)
  else pausing.delete(slot)
}

/**
 * Keeps a piece of the window's state across restarts; undefined removes it. The first change is written at once,
 * and those that follow a few times a second. Changes made while the connection is lost wait for its return.
 */
export function writeStored(key: string, value: () => unknown, sessionId?: string): void {
  const slot = slotOf(key, sessionId)
  unsaved.set(slot, { key, sessionId, value })
  if (pausing.has(slot)) return
  pausing.add(slot)
  queueMicrotask(() => saveAndPause(slot))
}

/** Sends the writes that were pausing. */
export function saveAll(): void {
  for (const slot of unsaved.keys()) save(slot)
}

useConnectionStatus.subscribe(saveAll)
addEventListener('pagehide', saveAll)
addEventListener('beforeunload', saveAll)
