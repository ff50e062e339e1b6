import { once } from 'node:events'
import { constants } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import type { RunningCommand } from './process-group.ts'

/** A process in the background can hold the pipe open for ever, so output is awaited only this long after the exit. */
const DRAIN_MS = 200

export async function exitStatus({ child }: RunningCommand): Promise<number> {
  const closed = new Promise((resolve) => child.once('close', resolve))
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals]
  await Promise.race([closed, sleep(DRAIN_MS)])
  return code ?? 128 + constants.signals[signal]
}

/** Output as a terminal would end up showing it: without colours, and with only the last state of a progress bar. */
export const forModel = (output: string): string =>
  stripVTControlCharacters(output)
    .split(/\r*\n/)
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .trimEnd()

/** Passes on a command's output for as long as it is text. */
export function onOutput({ child }: RunningCommand, listener: (text: string) => void): void {
  let isBinary = false
  function add(chunk: string): void {
    if (isBinary) return
    // `find -print0` and its like separate text with NUL. True binary also fails to decode.
    isBinary = chunk.includes('\0') && chunk.includes('\uFFFD')
    listener(isBinary ? '\n[Cut: the rest of the output is binary.]\n' : chunk.replaceAll('\0', '␀'))
  }
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', add)
}
