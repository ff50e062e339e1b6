import type { Part, ToolDetail, TranscriptUpdate } from '../../common/transcript/index.ts'
import { answer, prompt } from '../integration/history/parts.ts'
import { png } from './load-agent/png.ts'

const update = (value: TranscriptUpdate): Part => ({ type: 'update', update: value })
const call = (toolCallId: string, detail: ToolDetail, more = {}): Part => ({
  type: 'tool-input-available',
  toolCallId,
  toolName: toolCallId,
  detail,
  ...more,
})
const ended = (text: string, finishReason: string, more = {}): Part[] => [
  prompt(text),
  { type: 'finish', id: 'turn', finishReason, ...more },
]
const image = { type: 'image', mimeType: 'image/png', data: png(320, 200, (x, y) => (x + y) / 2) } as const

const oldText = 'export function redirect(url: URL) {\n  const target = url.pathname\n  return go(target)\n}\n'
const newText =
  'export function redirect(url: URL) {\n  // Keep the query.\n  const target = url.pathname + url.search\n  return go(target)\n}\n'

const markdown = `## What was wrong

The redirect **dropped the query**, so \`?next=\` was lost. See [the standard](https://url.example/spec) &amp; ~~the wiki~~.

1. Read \`src/auth.ts\`
   - nested *point*
2. Ran the tests

- [x] Fixed
- [ ] Released

| Case | Before | After |
|---|--:|--:|
| \`/a?b\` | 404 | 200 |

> Old links keep working.

\`\`\`ts
const target: string = url.pathname + "?" // joined
\`\`\`
`

/** One turn with every kind of item that a turn can hold. */
export const everyItem = (folder: string): Part[] => [
  {
    type: 'prompt',
    context: 'Earlier we spoke about **cookies**.',
    blocks: [
      { type: 'text', text: 'Fix the login redirect' },
      image,
      { type: 'resource_link', uri: `file://${folder}/src/auth.ts`, name: 'auth.ts', size: 2048 },
      { type: 'resource', resource: { uri: 'file:///notes.md', text: '# Notes of mine' } },
    ],
  },
  { type: 'reasoning-start', id: 'thought' },
  { type: 'reasoning-delta', id: 'thought', delta: 'Perhaps the query' },
  { type: 'reasoning-delta', id: 'thought', delta: ' is dropped.' },
  { type: 'reasoning-end', id: 'thought' },
  update({
    kind: 'plan',
    id: 'plan',
    entries: [
      { content: 'Find the cause', status: 'completed' },
      { content: 'Mend it', status: 'in_progress' },
      { content: 'Tell the team', status: 'pending' },
    ],
  }),
  call('read', { kind: 'read', locations: [{ path: `${folder}/src/auth.ts`, line: 12 }] }),
  { type: 'tool-output-available', toolCallId: 'read', output: oldText },
  call('edit', { kind: 'edit', diffs: [{ path: `${folder}/src/auth.ts`, oldText, newText }] }),
  { type: 'approval', toolCallId: 'edit', approval: { state: 'allowed', by: 'user', reason: '' } },
  { type: 'tool-output-available', toolCallId: 'edit' },
  call('test', { kind: 'execute', command: 'npm test -- --grep "login"' }, { title: 'List files' }),
  {
    type: 'tool-output-delta',
    toolCallId: 'test',
    delta: '\x1b[32mok\x1b[0m 1 logs in\n\x1b[1;31mnot ok\x1b[0m 2 \x1b[38;5;208mlogs out\x1b[0m\n',
  },
  { type: 'tool-output-error', toolCallId: 'test', exitCode: 3, errorText: 'Exit status 3' },
  call('push', { kind: 'execute', command: 'git push' }),
  {
    type: 'approval',
    toolCallId: 'push',
    approval: { state: 'rejected', by: 'policy', reason: 'The rule git push * denies it' },
  },
  { type: 'tool-output-error', toolCallId: 'push', errorText: 'Not permitted' },
  call('create_issue', { kind: 'other' }, { input: { label: 'needs-triage' } }),
  {
    type: 'approval',
    toolCallId: 'create_issue',
    approval: { state: 'flagged', reason: 'The rule create_issue denies it' },
  },
  { type: 'tool-output-available', toolCallId: 'create_issue', content: [image] },
  update({ kind: 'notice', severity: 'warning', title: 'Rate limit near', description: 'A tenth of it is left.' }),
  update({ kind: 'compaction', id: 'c', status: 'completed', summary: 'We were mending the login.' }),
  update({ kind: 'subagent', id: 's', title: 'Explorer', state: 'completed', text: 'Found two callers.' }),
  update({ kind: 'unknown', name: 'hologram', value: { depth: 'seventeen' } }),
  update({ kind: 'content', block: image }),
  ...answer(markdown),
  {
    type: 'changes',
    files: [
      {
        path: 'src/auth.ts',
        status: 'modified',
        added: 1,
        removed: 1,
        patch: '@@ -7,2 +7,2 @@\n keep()\n-retry(1)\n+retry(5)\n',
      },
    ],
  },
  { type: 'finish', id: 'turn', finishReason: 'end_turn', usage: { inputTokens: 12_300, outputTokens: 456 } },
]

/** A turn for each way of ending early. */
export const everyEnding: Part[] = [
  ...ended('One', 'cancelled'),
  ...ended('Two', 'interrupted'),
  ...ended('Three', 'stopped_by_rule'),
  { type: 'prompt', automatic: true, blocks: [{ type: 'text', text: 'A rule denies git push.' }] },
  { type: 'finish', id: 'turn', finishReason: 'max_tokens' },
  ...ended('Five', 'error', {
    failure: { message: 'The agent exited with status 7.', detail: 'panic: out of cheese', fix: 'agents' },
  }),
]
