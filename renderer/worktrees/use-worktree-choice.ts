import { useState } from 'react'
import type { RunsRequest } from '../../common/contract/workspace.ts'
import type { FolderInfo, Preparation } from '../../common/workspace.ts'
import { useSettings } from '../app/index.ts'
import { call, type CallResult, useCall } from '../connection/index.ts'
import type { CheckChoices } from './CheckFields.tsx'
import { projectSettings } from './project-settings.ts'

type SetUp = Preparation & CheckChoices

interface Fields extends Partial<SetUp> {
  readonly branch?: string
  readonly base?: string
}

export interface WorktreeChoice {
  /** The user wants worktrees, whether or not the folder can have them. */
  readonly wanted: boolean
  readonly enabled: boolean
  /** Unknown while the folder is being typed, or does not exist. */
  readonly info?: FolderInfo
  readonly fields: Fields
  /** What was entered, over what is saved or proposed. */
  readonly setUp?: SetUp
  readonly want: (wanted: boolean) => void
  readonly change: (fields: Fields) => void
  /** Like `enabled`, but waits until the folder is known. */
  readonly isPossible: () => Promise<boolean>
  /** Saves the set-up that the user has seen, and makes the sessions. */
  readonly create: (request: Omit<RunsRequest, 'folder' | 'worktree'>) => Promise<CallResult<'runs.create'>>
}

export const proposesSetUp = (info: FolderInfo): boolean =>
  info.off === undefined && !info.settled && Object.values(info.preparation).some(({ length }) => length > 0)

function setUpOf(folder: string, info: FolderInfo | undefined, fields: Fields): SetUp | undefined {
  if (!info || info.off !== undefined) return undefined
  const afterTurn = projectSettings(folder).checkAfterTurn ?? (info.settled ? 'off' : 'mend')
  const { copy, setup, check, checkAfterTurn } = { ...info.preparation, checkAfterTurn: afterTurn, ...fields }
  return { copy, setup, check, checkAfterTurn }
}

/** The state of `WorktreeFields`. What was entered for one folder does not carry over to another. */
export function useWorktreeChoice(typed: string, byDefault = false): WorktreeChoice {
  const folder = typed.trim()
  const { value, loading, reload } = useCall('workspace.inspect', folder ? { folder } : undefined)
  const settings = useSettings()
  const [inspectedWith, setInspectedWith] = useState(settings)
  if (settings !== inspectedWith) {
    setInspectedWith(settings)
    reload()
  }
  const info = loading ? undefined : value
  const [chosen, want] = useState<boolean>()
  const wanted = chosen ?? byDefault
  const [entered, setEntered] = useState<Fields & { readonly folder: string }>()
  const fields: Fields = entered?.folder === folder ? entered : {}
  const setUp = setUpOf(folder, info, fields)

  async function create(request: Omit<RunsRequest, 'folder' | 'worktree'>): ReturnType<WorktreeChoice['create']> {
    const { branch, base } = fields
    if (wanted && !info && proposesSetUp(await call('workspace.inspect', { folder }))) {
      throw new Error('Look over the set-up for this project first, then start again.')
    }
    const isNew = info?.off === undefined && !info?.settled
    if (wanted && setUp && (isNew || Object.keys(setUp).some((name) => name in fields))) {
      const { check, checkAfterTurn, ...rest } = setUp
      const checks = check.trim() || 'check' in fields ? { check: check.trim(), checkAfterTurn } : {}
      await call('workspace.remember', { folder, ...rest, ...checks })
    }
    return call('runs.create', { ...request, folder, worktree: wanted ? { branch, base } : undefined })
  }

  return {
    wanted,
    enabled: wanted && info?.off === undefined,
    info,
    fields,
    setUp,
    want,
    change: (change) => setEntered({ ...fields, ...change, folder }),
    isPossible: async () => wanted && (info ?? (await call('workspace.inspect', { folder }))).off === undefined,
    create,
  }
}
