import { type ReactNode, use } from 'react'
import { TurnActionsContext, type TurnActionsProps, useReader } from '../context.ts'

/** What other features offer at this point of a turn. */
export function Actions({ item }: Pick<TurnActionsProps, 'item'>): ReactNode {
  const { sessionId } = useReader()
  const TurnActions = use(TurnActionsContext)
  // oxlint-disable-next-line react/static-components
  return TurnActions && <TurnActions sessionId={sessionId} item={item} />
}
