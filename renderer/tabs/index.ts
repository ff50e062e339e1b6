export { showTabAt, tabCommands } from './tab-commands.ts'
export { Tabs } from './Tabs.tsx'
