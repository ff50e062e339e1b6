import type { Task } from '../../common/tasks.ts'
import { onDemand, showDialog } from '../ui/index.ts'

const LandDialog = onDemand(() => import('./LandDialog.tsx'))
const LocateDialog = onDemand(() => import('./LocateDialog.tsx'))

export function openLand(task: Task): void {
  showDialog((close) => <LandDialog task={task} onClose={close} />)
}

export function openLocate(task: Task): void {
  showDialog((close) => <LocateDialog task={task} onClose={close} />)
}
