import { existsSync, readFileSync } from 'node:fs'
import { expect } from 'vitest'

/** The pids that a scripted agent with `children` has written. */
export async function childrenIn(file: string): Promise<number[]> {
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/]$/)
  return JSON.parse(readFileSync(file, 'utf8'))
}
