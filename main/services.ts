import { Layer } from 'effect'
import type { WeftError } from '../common/errors.ts'
import { AgentsLayer } from './agents/index.ts'
import { Delegations } from './delegation/index.ts'
import { HistoryLayer } from './history/index.ts'
import { PolicyLayer } from './policy/index.ts'
import { ProcessesLayer, TerminalEnvironment } from './processes/index.ts'
import { SecondAgent } from './reviews/index.ts'
import { Sandbox } from './sandbox/index.ts'
import { SessionsLayer } from './sessions/index.ts'
import { SettingsLayer } from './settings/index.ts'
import { DataFolder } from './storage/data-folder.ts'
import { Database } from './storage/database.ts'
import { Tasks } from './tasks/index.ts'
import { ToolsLayer } from './tools/index.ts'
import { WorkspaceLayer } from './workspace/index.ts'

/** Each layer may use those below it, and closes before them. */
const Stack = ToolsLayer.pipe(
  Layer.provideMerge(Delegations.layer),
  Layer.provideMerge(SecondAgent.layer),
  Layer.provideMerge(Tasks.layer),
  Layer.provideMerge(SessionsLayer),
  Layer.provideMerge(AgentsLayer),
  Layer.provideMerge(WorkspaceLayer),
  Layer.provideMerge(Sandbox.layer),
  Layer.provideMerge(PolicyLayer),
  Layer.provideMerge(HistoryLayer),
  Layer.provideMerge(TerminalEnvironment.layer),
  Layer.provideMerge(ProcessesLayer),
  Layer.provideMerge(Database.layer),
  Layer.provideMerge(SettingsLayer),
)

export type Services = Layer.Success<typeof Stack> | DataFolder

/** Every service of main, on one data folder. All three hosts start from this. */
export const servicesIn = (folder: string): Layer.Layer<Services, WeftError> =>
  Layer.provideMerge(Stack, DataFolder.layer(folder))
