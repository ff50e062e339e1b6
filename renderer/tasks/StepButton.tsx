import { type ReactNode, useState } from 'react'
import type { Task } from '../../common/tasks.ts'
import { attempt, Button } from '../ui/index.ts'
import type { Step } from './next-step.ts'

interface StepButtonProps {
  readonly task: Task
  readonly step: Step
  readonly disabled?: boolean
  /** It is one of many alike, so it should not stand out. */
  readonly plain?: boolean
}

/** It stays one element as the task moves from step to step, and so keeps the focus. */
export function StepButton({ task, step, disabled, plain }: StepButtonProps): ReactNode {
  const [running, setRunning] = useState<Step>()
  async function run(): Promise<void> {
    setRunning(step)
    try {
      await step.run(task)
    } finally {
      setRunning((latest) => (latest === step ? undefined : latest))
    }
  }
  return (
    <Button
      size="small"
      variant={plain && step.variant === 'primary' ? 'secondary' : step.variant}
      icon={step.icon}
      busy={running === step}
      disabled={disabled}
      data-tooltip={step.hint}
      onClick={() => attempt(run)}
    >
      {step.label}
    </Button>
  )
}
