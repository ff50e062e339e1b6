import { Effect } from 'effect'
import { Preset } from '../../common/rules.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { intendedPreset } from '../policy/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import { SettingsFile } from '../settings/index.ts'

export const presetNow = Effect.fnUntraced(function* (session: SessionRecord) {
  return intendedPreset(session, (yield* (yield* SettingsFile).current).settings)
})

/** The parent's preset. `auto` passes on only where it really holds, and to an agent that the user would get it with. */
export const presetForChild = Effect.fnUntraced(function* (parent: SessionRecord, agent: string) {
  const preset = yield* presetNow(parent)
  if (preset !== 'auto') return preset
  const level = yield* (yield* Sandbox).level(parent)
  return level === 'confines' ? yield* presetNow({ ...parent, agent }) : 'edit'
})

/** For when the user has narrowed the parent since the child began. */
export const narrowToParent = Effect.fnUntraced(function* (parent: SessionRecord, childId: string) {
  const store = yield* SessionStore
  const [limit, own] = [yield* presetNow(parent), yield* presetNow(yield* store.get(childId))]
  if (Preset.literals.indexOf(own) > Preset.literals.indexOf(limit)) yield* store.update(childId, { preset: limit })
})
