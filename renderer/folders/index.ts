export { FolderField } from './FolderField.tsx'
export { foldersKnown, latestSession, likelyFolder, recentProjects, tourAgent } from './recent-projects.ts'
