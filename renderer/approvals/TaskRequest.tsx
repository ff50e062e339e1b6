import { Schema } from 'effect'
import type { ReactNode } from 'react'
import { type PendingRequest, START_TASK_TOOL, TaskOrder, WEFT_SERVER } from '../../common/approvals.ts'
import { useAgentName } from '../agents/index.ts'
import { MarkedText } from '../permissions/index.ts'
import styles from './approvals.module.css'

export function taskOrderIn({ input, detail: { kind, command, mcp } }: PendingRequest): TaskOrder | undefined {
  const isOwnTool = kind === 'other' && !command && mcp?.server === WEFT_SERVER && mcp.tool === START_TASK_TOOL
  return isOwnTool && Schema.is(TaskOrder)(input) ? input : undefined
}

export function TaskRequest({ agent, model, prompt }: TaskOrder): ReactNode {
  return (
    <div className={styles.body} tabIndex={0} role="group" aria-label="Details">
      <MarkedText block text={prompt} />
      <p className={styles.aside}>
        {useAgentName(agent)}
        {model && ` (${model})`} would work on this, at your cost. If you allow it, this session can start more tasks.
      </p>
    </div>
  )
}
