import type { RpcGroup } from 'effect/rpc'
import { AgentsContract } from './agents.ts'
import { BlameContract } from './blame.ts'
import { DiskContract } from './disk.ts'
import { FilesContract } from './files.ts'
import { HistoryContract } from './history.ts'
import { HostContract } from './host.ts'
import { JournalContract } from './journal.ts'
import { ModelsContract } from './models.ts'
import { PolicyContract } from './policy.ts'
import { ReviewsContract } from './reviews.ts'
import { SessionsContract } from './sessions.ts'
import { SettingsContract } from './settings.ts'
import { TasksContract } from './tasks.ts'
import { TerminalContract } from './terminal.ts'
import { WorkspaceContract } from './workspace.ts'

/** Everything that a window can ask of main. */
export const Contract = SessionsContract.merge(
  JournalContract,
  HistoryContract,
  PolicyContract,
  WorkspaceContract,
  TasksContract,
  BlameContract,
  FilesContract,
  TerminalContract,
  ReviewsContract,
  AgentsContract,
  ModelsContract,
  SettingsContract,
  HostContract,
  DiskContract,
)
export type Calls = RpcGroup.Rpcs<typeof Contract>
