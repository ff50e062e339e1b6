import type { ToolBody } from './items.ts'

/** What to call a tool call in a line of text. The command comes first, since an agent's title may say something else. */
export const callLabel = ({ detail, title, name }: Pick<ToolBody, 'detail' | 'title' | 'name'>): string =>
  detail.command ?? title ?? name
