import { Layer } from 'effect'
import type { Rpc } from 'effect/rpc'
import type { Calls } from '../../common/contract/index.ts'
import type { Services } from '../services.ts'
import { SettingsHandlers } from '../settings/handlers.ts'

export const Handlers = Layer.mergeAll(SettingsHandlers) as Layer.Layer<Rpc.ToHandler<Calls>, never, Services>
