import { call, useConnectionStatus } from '../connection/index.ts'

const version = 1
const pause = 250

/** Reads what `writeStored` kept. Anything else, such as a later version's format, reads as nothing. */
export async function readStored<T>(key: string, sessionId?: string): Promise<T | undefined> {
  const waiting = unsaved.get(`${key} ${sessionId}`)
  if (waiting) return waiting.value() as T | undefined
  try {
    const stored = JSON.parse((await call('view.read', { key, sessionId })) ?? '{}') as { version?: number; value?: T }
    return stored.version === version ? stored.value : undefined
  } catch {
    return undefined
  }
}

interface Write {
  readonly key: string
  readonly sessionId?: string
  readonly value: () => unknown
}

const unsaved = new Map<string, Write>()
let timer: number | undefined

function flush(): void {
  if (useConnectionStatus.getState() !== 'open') return
  for (const [slot, write] of unsaved) {
    const { key, sessionId } = write
    const value = write.value()
    unsaved.delete(slot)
    call('view.write', {
      key,
      sessionId,
      value: value === undefined ? null : JSON.stringify({ version, value }),
    }).catch(() => unsaved.has(slot) || useConnectionStatus.getState() === 'open' || unsaved.set(slot, write))
  }
}

function flushAndPause(): void {
  timer = unsaved.size > 0 && useConnectionStatus.getState() === 'open' ? setTimeout(flushAndPause, pause) : undefined
  flush()
}

/**
 * Keeps a piece of the window's state across restarts; undefined removes it. The first change is written at once,
 * and those that follow a few times a second. Changes made while the connection is lost wait for its return.
 */
export function writeStored(key: string, value: () => unknown, sessionId?: string): void {
  unsaved.set(`${key} ${sessionId}`, { key, sessionId, value })
  timer ??= setTimeout(flushAndPause)
}

useConnectionStatus.subscribe(flush)
addEventListener('pagehide', flush)
addEventListener('beforeunload', flush)
