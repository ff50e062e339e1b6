import { existsSync, readFileSync } from 'node:fs'
import { expect } from 'vitest'

export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000, interval: 20 })

/** The pids that a scripted agent with `children` has written. */
export async function childrenIn(file: string): Promise<number[]> {
  await eventually(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/]$/)
  return JSON.parse(readFileSync(file, 'utf8'))
}
