import { basename } from 'node:path'
import type { ToolDetail } from '../../common/transcript/index.ts'
import { statOf } from '../paths.ts'
import { isWithin } from '../processes/sandbox/index.ts'

/** File and process times come from a coarser clock than `Date.now`. */
const CLOCK_SLACK_MS = 30

/** The call that an agent was allowed last, in a turn that is still running. */
export interface Call {
  readonly at: number
  readonly isCommand: boolean
  /** The file names in its command, and those that it changes. */
  readonly names: ReadonlySet<string>
}

export function callOf({ kind, command = '', locations = [], diffs = [] }: ToolDetail): Call {
  const changed = kind === 'edit' || kind === 'move' ? [...locations, ...diffs].map(({ path }) => path) : []
  const names = new Set([...command.split(/[\s'";&|<>()=]+/), ...changed].map((word) => basename(word)))
  return { at: Date.now() - CLOCK_SLACK_MS, isCommand: kind === 'execute', names }
}

/**
 * A secret file that the agent has written itself holds nothing of the user's, and stays readable until someone else
 * changes it. The system does not say who wrote a file, so it is the agent's if it was written during a call that names it.
 */
export class OwnSecrets {
  readonly #folder: string
  readonly #versions = new Map<string, string>()

  constructor(folder: string) {
    this.#folder = folder
  }

  /** `wasSecret`: the file was there, and was the user's, before the call. */
  has(path: string, call: Call | undefined, wasSecret: boolean): boolean {
    const stats = statOf(path)
    if (!stats || !isWithin(this.#folder, path)) return false
    const version = `${stats.ino} ${stats.size} ${stats.mtimeMs}`
    const byCall = call && stats.mtimeMs >= call.at && call.names.has(basename(path))
    if (byCall && !wasSecret) this.#versions.set(path, version)
    return this.#versions.get(path) === version
  }
}
