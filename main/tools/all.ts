import { commentOnChanges } from './comment-on-changes.ts'
import { listAgents, sendToTask, startTask, takeTask, waitForTasks } from './delegation.ts'
import { readSession, searchHistory } from './history.ts'
import { runOutsideSandbox } from './run-outside-sandbox.ts'
import type { WeftTool } from './tool.ts'

const listed = [
  commentOnChanges,
  runOutsideSandbox,
  searchHistory,
  readSession,
  listAgents,
  startTask,
  waitForTasks,
  sendToTask,
  takeTask,
]

type ServicesOf<Tool> = Tool extends WeftTool<infer R> ? R : never
export type ToolServices = ServicesOf<(typeof listed)[number]>

/** Every tool of the `weft` MCP server. */
export const tools: readonly WeftTool<ToolServices>[] = listed
