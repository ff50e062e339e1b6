import { Blocks, Cpu, HardDrive, type LucideIcon, Settings2, ShieldCheck } from 'lucide-react'
import type { ComponentType } from 'react'
import { AgentsPage } from '../agents/index.ts'
import type { SettingsPage } from '../app/index.ts'
import { ModelsPage } from '../models/index.ts'
import { PermissionsPage } from '../permissions/index.ts'
import { onDemand } from '../ui/index.ts'

interface PageEntry {
  readonly id: SettingsPage
  readonly title: string
  readonly icon: LucideIcon
  /** The settings on the page, by which the palette finds it. */
  readonly holds: readonly string[]
  readonly Content?: ComponentType
}

const GeneralPage = onDemand(async () => ({ default: (await import('./GeneralPage.tsx')).GeneralPage }))
const DiskPage = onDemand(async () => ({ default: (await import('./DiskPage.tsx')).DiskPage }))

export const settingsPages: readonly PageEntry[] = [
  {
    id: 'general',
    title: 'General',
    icon: Settings2,
    holds: ['Theme', 'Editor', 'Sandbox', 'Doctor', 'Settings file', 'Data folder'],
    Content: GeneralPage,
  },
  {
    id: 'agents',
    title: 'Agents',
    icon: Blocks,
    holds: ['Install an agent', 'Log in', 'Add a command', 'Environment variables', 'MCP servers'],
    Content: AgentsPage,
  },
  {
    id: 'models',
    title: 'Models',
    icon: Cpu,
    holds: ['API keys', 'Local models', 'Default model'],
    Content: ModelsPage,
  },
  {
    id: 'permissions',
    title: 'Permissions',
    icon: ShieldCheck,
    holds: ['Default preset', 'Rules', 'Test a command or path', 'Session grants'],
    Content: PermissionsPage,
  },
  {
    id: 'disk',
    title: 'Disk',
    icon: HardDrive,
    holds: ['Disk space', 'Package caches', 'Leftovers', 'Backups', 'Logs'],
    Content: DiskPage,
  },
]
