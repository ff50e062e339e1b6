import { call, useConnectionStatus } from '../connection/index.ts'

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

/** Reads what `writeStored` kept. Anything else, such as a later version's format, reads as nothing. */
export async function readStored<T>(key: string, sessionId?: string): Promise<T | undefined> {
  const waiting = unsaved.get(slotOf(key, sessionId))
  if (waiting) return waiting.value() as T | undefined
  try {
    const stored = JSON.parse((await call('view.read', { key, sessionId })) ?? '{}') as { version?: number; value?: T }
    return stored.version === version ? stored.value : undefined
  } catch {
    return undefined
  }
}

function save(slot: string): boolean {
  const write = unsaved.get(slot)
  if (!write || !isOpen()) return false
  unsaved.delete(slot)
  const { key, sessionId } = write
  const value = write.value()
  call('view.write', { key, sessionId, value: value === undefined ? null : JSON.stringify({ version, value }) }).catch(
    () => {
      if (!isOpen() && !unsaved.has(slot)) unsaved.set(slot, write)
    },
  )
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

function saveAll(): void {
  for (const slot of unsaved.keys()) save(slot)
}

useConnectionStatus.subscribe(saveAll)
addEventListener('pagehide', saveAll)
addEventListener('beforeunload', saveAll)
