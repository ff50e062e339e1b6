import { type Plan, PlanEntry, PlanPriority } from '../../../common/transcript/index.ts'
import { defined, type Json, object, objects, oneOf, string } from '../wire/json.ts'

const entriesIn = (entries: unknown): PlanEntry[] =>
  objects(entries).map(({ content, status, priority }) =>
    defined({
      content: string(content) ?? '',
      status: oneOf(PlanEntry.fields.status.literals, status) ?? 'pending',
      priority: oneOf(PlanPriority.literals, priority),
    }),
  )

/** What an update says of a plan. The transcript merges updates, so a new plan empties the fields of the other type. */
export function planIn(update: Json): (Plan & { readonly id: string }) | undefined {
  const { planId = update.planId, type, entries, content, path } = object(update.plan)
  const id = string(planId) ?? 'plan'
  if (update.sessionUpdate === 'plan') return { id, entries: entriesIn(update.entries) }
  if (update.sessionUpdate === 'plan_removed') return { id, removed: true }
  const blank = { id, removed: false, entries: [], markdown: '', path: '' }
  if (type === 'markdown') return { ...blank, markdown: string(content) ?? '', path: string(path) ?? '' }
  return type === 'items' ? { ...blank, entries: entriesIn(entries) } : undefined
}
