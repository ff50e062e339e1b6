import { onDemand } from '../ui/index.ts'

export { fileCommands } from './GoToFile.tsx'

export const FilePane = onDemand(() => import('./FilePane.tsx'))
