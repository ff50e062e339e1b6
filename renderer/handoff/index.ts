export { HandOffNotice } from './HandOffNotice.tsx'
export { handOffEntries, openHandOff } from './open-hand-off.tsx'
export { useAgentOptions } from './use-agent-options.tsx'
export { Misplaced } from './Misplaced.tsx'
