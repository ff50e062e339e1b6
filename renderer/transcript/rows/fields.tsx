import { type ComponentProps, createContext, type ReactNode, use } from 'react'
import { Markdown } from '../../markdown/index.ts'

// Main names each text of an item (main/history/search/item-text.ts), and the element that shows it has that name in
// `data-field`. A match is "the nth in that field", and whatever holds the field opens by itself.

/** The field of this row that has the current match. */
export const SoughtField = createContext<string | undefined>(undefined)

export const useIsSought = (field: string | undefined): boolean => use(SoughtField) === field && field !== undefined

/** The number in the sought field's key, when that is of one of these kinds: 50 for `patch:50`. */
export function useSoughtNumber(...kinds: string[]): number | undefined {
  const [kind = '', number] = use(SoughtField)?.split(':') ?? []
  return kinds.includes(kind) ? Number(number) : undefined
}

/** Markdown that is drawn in full while it has the match, since the matches before that one have to be counted. */
export function Prose(props: ComponentProps<typeof Markdown> & { readonly field: string }): ReactNode {
  return <Markdown {...props} whole={useIsSought(props.field)} />
}
