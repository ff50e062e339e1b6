import { type ComponentType, createContext, use } from 'react'
import type { ItemOf } from '../../common/transcript/index.ts'
import type { Reader } from './reader.ts'

export interface TurnActionsProps {
  readonly sessionId: string
  readonly item: ItemOf<'prompt' | 'changes' | 'finish'>
}

export const ReaderContext = createContext<Reader | undefined>(undefined)
export const TurnActionsContext = createContext<ComponentType<TurnActionsProps> | undefined>(undefined)

export function useReader(): Reader {
  const reader = use(ReaderContext)
  if (!reader) throw new Error('A row must be inside a Transcript.')
  return reader
}
