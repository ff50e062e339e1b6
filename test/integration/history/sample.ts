import type { Part } from '../../../common/transcript/index.ts'
import { answer, command, prompt } from './parts.ts'

const plan = (first: 'in_progress' | 'completed', second: 'pending' | 'completed'): Part => ({
  type: 'update',
  update: {
    kind: 'plan',
    id: 'plan',
    entries: [
      { content: 'Fix the redirect', status: first },
      { content: 'Run the tests', status: second },
    ],
  },
})

const approval = (toolCallId: string, state: 'allowed' | 'rejected'): Part[] => [
  { type: 'approval', toolCallId, approval: { state: 'waiting', reason: 'No rule matches' } },
  { type: 'approval', toolCallId, approval: { state, by: 'user', reason: 'No rule matches' } },
]

/** Two turns in /projects/app, with one of everything. */
export const sampleSession: readonly Part[] = [
  prompt('The login redirect drops the query, as in /café?q=世界'),
  { type: 'reasoning-start', id: 'thought' },
  { type: 'reasoning-delta', id: 'thought', delta: 'It is probably in the auth module.' },
  { type: 'reasoning-end', id: 'thought' },
  plan('in_progress', 'pending'),
  {
    type: 'tool-input-available',
    toolCallId: 'edit',
    toolName: 'edit',
    title: 'Edit src/auth.ts',
    input: { path: 'src/auth.ts' },
    detail: {
      kind: 'edit',
      diffs: [
        { path: '/projects/app/src/auth.ts', oldText: 'redirect(url.pathname)\n', newText: 'redirect(url.href)\n' },
      ],
    },
  },
  ...approval('edit', 'allowed'),
  { type: 'tool-output-available', toolCallId: 'edit' },
  ...command('test', 'npm test', '```\n', '12 passing\n'),
  plan('completed', 'completed'),
  ...answer('The redirect ', 'now keeps ', 'the **query**.'),
  {
    type: 'changes',
    files: [
      { path: 'src/auth.ts', status: 'modified', added: 1, removed: 1 },
      { path: 'coverage.txt', status: 'added', added: 3, removed: 0 },
    ],
  },
  { type: 'finish', id: 'first', finishReason: 'end_turn', usage: { inputTokens: 1200, outputTokens: 80 } },

  prompt('Push it'),
  command('push', 'git push')[0],
  ...approval('push', 'rejected'),
  { type: 'tool-output-error', toolCallId: 'push', errorText: 'Rejected' },
  ...answer('Then run:\n\n```sh\ngit push'),
  {
    type: 'finish',
    id: 'second',
    finishReason: 'error',
    usage: { inputTokens: 300 },
    failure: { message: 'The agent exited' },
  },
]
