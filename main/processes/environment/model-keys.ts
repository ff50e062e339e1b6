import { Record } from 'effect'
import { isModelKey } from '../../../common/providers.ts'
import type { Settings } from '../../../common/settings.ts'
import type { Variables } from '../plan.ts'

export const withoutModelKeys = (variables: Variables, settings: Settings): Variables =>
  Record.filter(variables, (_, name) => !isModelKey(name, settings))
