export { remoteCommands } from './commands.ts'
export { HostBadge } from './HostBadge.tsx'
export { forwardLinks, openAddress, remoteHost } from './link.ts'
export { LinkTrouble } from './LinkTrouble.tsx'
