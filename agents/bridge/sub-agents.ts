import type { Agent, AgentStreamEvent, Tool, ToolStreamEvent } from '@strands-agents/sdk'
import { fieldsOf } from './call-description.ts'
import { keepUnfinishedAnswers } from './model-calls.ts'

/** Whether `agent.asTool()` made this tool. Strands does not export its class. */
export const isSubAgent = (tool: Tool): boolean => 'toolRegistry' in fieldsOf(Reflect.get(tool, 'agent'))

/** A sub-agent's events come wrapped in its tool's, at any depth, and it waits at each of them as its parent does. */
export function subAgentEvent({ data }: ToolStreamEvent): AgentStreamEvent | undefined {
  const fields = fieldsOf(data)
  return 'agent' in fields && 'type' in fields ? (data as AgentStreamEvent) : undefined
}

/** Makes a running sub-agent stop at once when the turn is cancelled. Returns what undoes that. */
export function tieToTurn(agent: Agent, signal: AbortSignal): () => void {
  const cancel = (): void => agent.cancel()
  const removeMiddleware = keepUnfinishedAnswers(agent)
  if (signal.aborted) cancel()
  signal.addEventListener('abort', cancel)
  return () => {
    signal.removeEventListener('abort', cancel)
    removeMiddleware()
  }
}
