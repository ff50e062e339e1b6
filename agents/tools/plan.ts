import * as z from 'zod'
import { defineTool } from './define.ts'

export const plan = defineTool({
  name: 'plan',
  description: 'Shows the user your plan for a task of several steps. Send the whole list again as you go.',
  input: z.object({
    entries: z.array(
      z.object({ content: z.string(), status: z.enum(['pending', 'in_progress', 'completed']).default('pending') }),
    ),
  }),
  describe: () => ({ kind: 'think', title: 'Update the plan' }),
  run({ entries }, { session }) {
    session.update({ sessionUpdate: 'plan', entries: entries.map((entry) => ({ ...entry, priority: 'medium' })) })
    return 'The plan is shown.'
  },
})
