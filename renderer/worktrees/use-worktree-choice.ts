import { useState } from 'react'
import type { RunsRequest } from '../../common/contract/workspace.ts'
import type { FolderInfo, Preparation } from '../../common/workspace.ts'
import { call, type CallResult, useCall } from '../connection/index.ts'

interface Fields extends Partial<Pick<Preparation, 'copy' | 'setup'>> {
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
  readonly want: (wanted: boolean) => void
  readonly change: (fields: Fields) => void
  /** Like `enabled`, but waits until the folder is known. */
  readonly isPossible: () => Promise<boolean>
  /** Saves the set-up that the user has seen, and makes the sessions. */
  readonly create: (request: Omit<RunsRequest, 'folder' | 'worktree'>) => Promise<CallResult<'runs.create'>>
}

const proposesSetUp = (info: FolderInfo): boolean =>
  info.off === undefined && !info.settled && (info.preparation.setup !== '' || info.preparation.copy.length > 0)

/** The state of `WorktreeFields`. What was entered for one folder does not carry over to another. */
export function useWorktreeChoice(typed: string, byDefault = false): WorktreeChoice {
  const folder = typed.trim()
  const { value, loading } = useCall('workspace.inspect', folder ? { folder } : undefined)
  const info = loading ? undefined : value
  const [chosen, want] = useState<boolean>()
  const wanted = chosen ?? byDefault
  const [entered, setEntered] = useState<Fields & { readonly folder: string }>()
  const fields: Fields = entered?.folder === folder ? entered : {}

  async function create(request: Omit<RunsRequest, 'folder' | 'worktree'>): ReturnType<WorktreeChoice['create']> {
    const { branch, base, copy, setup } = fields
    if (wanted && !info && proposesSetUp(await call('workspace.inspect', { folder }))) {
      throw new Error('Look over the set-up for this project first, then start again.')
    }
    if (wanted && info && info.off === undefined && (!info.settled || copy || setup !== undefined)) {
      await call('workspace.remember', {
        folder,
        copy: copy ?? info.preparation.copy,
        setup: setup ?? info.preparation.setup,
      })
    }
    return call('runs.create', { ...request, folder, worktree: wanted ? { branch, base } : undefined })
  }

  return {
    wanted,
    enabled: wanted && info?.off === undefined,
    info,
    fields,
    want,
    change: (change) => setEntered({ ...fields, ...change, folder }),
    isPossible: async () => wanted && (info ?? (await call('workspace.inspect', { folder }))).off === undefined,
    create,
  }
}
