export { FolderField } from './FolderField.tsx'
export { foldersKnown, latestSession, likelyFolder, recentProjects } from './recent-projects.ts'
