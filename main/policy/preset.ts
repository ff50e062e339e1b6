import { type Preset, presetOf } from '../../common/rules.ts'
import type { Settings } from '../../common/settings.ts'
import { profiles } from '../kit/index.ts'
import type { Whereabouts } from './files/place.ts'

export type PolicySession = Whereabouts & { readonly agent?: string; readonly preset?: Preset }

/** Weft knows what the worker and the verified agents need in order to work while confined. */
const worksConfined = (agent: string | undefined, { agents }: Settings): boolean =>
  profiles.find((profile) => profile.agent === agent)?.verified ?? !agents?.[agent ?? '']?.command

/** The preset that a session is meant to have. Where its process is not confined, `auto` acts as `edit`. */
export const intendedPreset = (session: PolicySession, settings: Settings): Preset =>
  presetOf(session, settings.policy?.preset, worksConfined(session.agent, settings))
