import { type FSWatcher, readFileSync, statSync, unwatchFile, watch, watchFile } from 'node:fs'
import { Context, Effect, Layer, Stream, SubscriptionRef } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { Settings, SettingsProblem, SettingsState } from '../../common/settings.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { withFileLock } from '../storage/file-lock.ts'
import { writeFileAtomically } from '../storage/write-file.ts'
import { editText, type SettingsEdit, type TextEdit } from './edit-text.ts'
import { parseSettings, unread } from './parse.ts'

const MAX_BYTES = 8 * 2 ** 20
type Plan = (settings: Settings) => readonly (SettingsEdit | TextEdit)[]

const POLL_MS = 400

export const describeProblem = (file: string, { line, message }: SettingsProblem): string =>
  `${file}, line ${line}: ${message}`

function readText(file: string): string {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0
  if (size > MAX_BYTES) throw new Error('it is larger than 8 MiB')
  return size === 0 ? '' : new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file))
}

/** Changes whenever the file does. Empty while the file is empty or missing. */
function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  return stats?.size ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : ''
}

function read(file: string, last: Omit<SettingsState, 'file'>): SettingsState {
  try {
    return { ...parseSettings(readText(file), last), file }
  } catch (error) {
    return { ...last, file, problems: [{ line: 1, message: `The file cannot be read: ${messageOf(error)}` }] }
  }
}

export class SettingsFile extends Context.Service<
  SettingsFile,
  {
    /** What the file says at this moment. It is the same object until the file changes. */
    readonly current: Effect.Effect<SettingsState>
    /** The current state, then each new one. */
    readonly changes: Stream.Stream<SettingsState>
    /** Calls `listener` with the current state, and with each new one before anyone else sees it. */
    onChange(listener: (state: SettingsState) => void): Effect.Effect<void>
    /** Edits the file as it is now, under its lock, keeping comments. A file with a problem is never written. */
    update(plan: Plan): Effect.Effect<void, WeftError>
  }
>()('weft/SettingsFile') {
  static readonly layer = Layer.effect(
    SettingsFile,
    Effect.gen(function* () {
      const file = (yield* DataFolder).path('settings.json')
      const listeners: ((state: SettingsState) => void)[] = []
      let stamp = stampOf(file)
      const state = yield* SubscriptionRef.make(read(file, unread))

      const reload = (accepts: (stamp: string) => boolean): Effect.Effect<SettingsState> =>
        Effect.suspend(() => {
          const now = stampOf(file)
          if (now === stamp || !accepts(now)) return SubscriptionRef.get(state)
          stamp = now
          const next = read(file, SubscriptionRef.getUnsafe(state))
          for (const listener of listeners) listener(next)
          return Effect.as(SubscriptionRef.set(state, next), next)
        })

      // Watching the folder would wake on every write to the journal beside this file.
      const onPoll = (): void => void Effect.runFork(reload(() => true))
      watchFile(file, { interval: POLL_MS, persistent: false }, onPoll)
      yield* Effect.addFinalizer(() => Effect.sync(() => unwatchFile(file, onPoll)))

      // A new deny rule must not wait for the next poll. A save may replace the file, so the watcher is made anew.
      let watcher: FSWatcher | undefined
      const watchClosely = (): void => {
        watcher?.close()
        try {
          watcher = watch(file, { persistent: false }, () => (watchClosely(), void Effect.runFork(current)))
          watcher.on('error', () => {})
        } catch {
          watcher = undefined // The poll notices when there is a file.
        }
      }
      watchClosely()
      listeners.push(() => watcher ?? watchClosely())
      yield* Effect.addFinalizer(() => Effect.sync(() => watcher?.close()))

      // Editors empty or move a file for an instant as they save it. No request is judged by that instant.
      const current = reload((now) => now !== '')

      const save = (plan: Plan): void => {
        const text = readText(file)
        const before = parseSettings(text, unread)
        if (before.problems[0]) throw new Error(`Fix this first: ${describeProblem(file, before.problems[0])}`)
        const edited = plan(before.settings).reduce(editText, text || '{}\n')
        const [problem] = parseSettings(edited, unread).problems
        if (problem) throw new Error(problem.message)
        if (edited !== text) writeFileAtomically(file, edited)
      }

      const update = (plan: Plan): Effect.Effect<void, WeftError> =>
        Effect.try({
          try: () => save(plan),
          catch: (error) => new WeftError({ message: `The settings were not saved. ${messageOf(error)}` }),
        }).pipe(withFileLock(file), Effect.andThen(current), Effect.asVoid)

      return SettingsFile.of({
        current,
        changes: Stream.unwrap(Effect.as(current, SubscriptionRef.changes(state))),
        onChange: (listener) =>
          Effect.map(current, (now) => {
            listeners.push(listener)
            listener(now)
          }),
        update,
      })
    }),
  )
}
