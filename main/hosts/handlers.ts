import { Layer } from 'effect'
import type { Rpc } from 'effect/rpc'
import type { Calls } from '../../common/contract/index.ts'
import { AgentsHandlers } from '../agents/handlers.ts'
import { AgentPolicyHandlers } from '../agents/policy-handlers.ts'
import { BlameHandlers } from '../blame/handlers.ts'
import { FilesHandlers } from '../files/handlers.ts'
import { ResumeDelegations } from '../delegation/index.ts'
import { DiskHandlers } from '../disk/handlers.ts'
import { HistoryHandlers } from '../history/handlers.ts'
import { JournalHandlers } from '../history/journal/handlers.ts'
import { ModelsHandlers } from '../models/handlers.ts'
import { PolicyHandlers } from '../policy/handlers.ts'
import type { Services } from '../services.ts'
import { WorkspaceHandlers } from '../runs/handlers.ts'
import { AgentImportHandler, SessionsHandlers } from '../sessions/handlers.ts'
import { ResumingLayer } from '../sessions/index.ts'
import { ReviewsHandlers } from '../reviews/handlers.ts'
import { TasksHandlers } from '../tasks/handlers.ts'
import { TerminalHandlers } from '../terminal/handlers.ts'
import { HostHandlers } from './host-handlers.ts'
import { SettingsHandlers } from '../settings/handlers.ts'

export const Handlers: Layer.Layer<Rpc.ToHandler<Calls>, never, Services> = Layer.mergeAll(
  SessionsHandlers,
  HostHandlers,
  SettingsHandlers,
  JournalHandlers,
  HistoryHandlers,
  PolicyHandlers,
  AgentsHandlers,
  BlameHandlers,
  DiskHandlers,
  FilesHandlers,
  TerminalHandlers,
  AgentPolicyHandlers,
  AgentImportHandler,
  ModelsHandlers,
  WorkspaceHandlers,
  TasksHandlers,
  ReviewsHandlers,
  ResumingLayer,
  ResumeDelegations,
)
