import { Effect, Record } from 'effect'
import { SessionStore } from '../history/index.ts'
import { projectKey, projectSettings, SettingsFile } from '../settings/index.ts'
import type { SessionRunner } from './runner.ts'

export interface OptionChoice {
  readonly optionId: string
  readonly value: string | boolean
  /** Whether sessions of this agent in this project start in this mode from now on. */
  readonly remember?: boolean
}

export const setOption = Effect.fnUntraced(function* (
  { id, state, link }: SessionRunner,
  { optionId, value, remember }: OptionChoice,
) {
  const store = yield* SessionStore
  const settingsFile = yield* SettingsFile
  const agent = (state.now.phase === 'idle' ? undefined : link.current()) ?? (yield* link.open)
  const before = yield* agent.handle.snapshot
  yield* Effect.catch(agent.handle.setOption(optionId, value), agent.explain)
  yield* link.saveControls

  // A mode that asks less ends with the agent's session, unless the user keeps it for the project.
  const { looseMode } = yield* agent.handle.snapshot
  const isMode = before.controls.options?.some((option) => option.id === optionId && option.category === 'mode')
  const loosens = looseMode !== undefined && (isMode || looseMode !== before.looseMode)
  const record = yield* store.update(id, ({ choices = {} }) => ({
    choices: loosens ? Record.remove(choices, optionId) : { ...choices, [optionId]: value },
  }))

  if (!isMode || remember === undefined) return
  yield* settingsFile.update((settings) => {
    if (!remember && projectSettings(settings, record.project).modes?.[record.agent] === undefined) return []
    return [
      {
        path: ['projects', projectKey(settings, record.project), 'modes', record.agent],
        value: remember ? value : undefined,
      },
    ]
  })
})
