export { FolderField } from './FolderField.tsx'
export { latestSession, likelyFolder, tourAgent } from './recent-projects.ts'
