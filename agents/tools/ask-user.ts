import type { ElicitationSchema } from '@agentclientprotocol/sdk'
import * as z from 'zod'
import { defineTool } from './define.ts'

function formFor(options: string[]): ElicitationSchema {
  if (options.length === 0) return { properties: { answer: { type: 'string', title: 'Answer' } }, required: ['answer'] }
  return {
    properties: {
      choice: { type: 'string', title: 'Answer', enum: [...new Set(options)] },
      answer: { type: 'string', title: 'Or in your own words' },
    },
  }
}

export const askUser = defineTool({
  name: 'ask_user',
  description:
    'Asks the user and waits for the answer. They may be away, so ask only what you cannot find out or safely assume.',
  input: z.object({
    question: z.string().min(1),
    options: z.array(z.string().min(1)).optional().describe('Answers to choose from, the one that you advise first.'),
  }),
  describe: ({ question }) => ({ kind: 'think', title: question }),
  async run({ question, options = [] }, { session }) {
    const given = await session.askUser({ message: question, requestedSchema: formFor(options) })
    const answer = [given?.choice, given?.answer].filter((part) => typeof part === 'string' && part.trim()).join('\n')
    return answer
      ? `The user answered: ${answer}`
      : 'No answer came. Go on with the safest reading and say what you assumed, or end your turn with the question.'
  },
})
