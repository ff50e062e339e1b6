import * as z from 'zod'
import { defineTool } from './define.ts'

const MAX_WAIT_SECONDS = 3600
const UNTIL_SECONDS = 60
const STOP_SECONDS = 5

export const job = defineTool({
  name: 'job',
  description: 'Gives the state and new output of a job that bash started in the background, or stops it.',
  input: z.object({
    id: z.string(),
    wait: z.number().min(0).optional().describe('Seconds to wait for its end first.'),
    until: z.string().optional().describe('Waits only until the new output has this text.'),
    stop: z.boolean().optional(),
  }),
  // Starting the command was the act that needed approval.
  describe: ({ id, stop }) => ({ kind: 'think', title: `${stop ? 'Stop' : 'Read the output of'} job ${id}` }),
  run({ id, until, wait = until ? UNTIL_SECONDS : 0, stop }, { jobs }, { cancelSignal }) {
    const found = jobs.get(id)
    if (!stop) return found.report(Math.min(wait, MAX_WAIT_SECONDS), cancelSignal, until)
    found.stop()
    return found.report(STOP_SECONDS, cancelSignal)
  },
})
