export { FolderField } from './FolderField.tsx'
export { foldersKnown, latestSession, likelyFolder, tourAgent } from './recent-projects.ts'
