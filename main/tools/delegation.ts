import { Effect, Schema } from 'effect'
import { START_TASK_TOOL, TaskOrder } from '../../common/approvals.ts'
import { oneLine } from '../../common/one-line.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { Delegations, readyAgents } from '../delegation/index.ts'
import { taskOf } from '../workspace/index.ts'
import { defineTool } from './tool.ts'

const { Struct, String, Array, optionalKey } = Schema

/** A task that an agent started cannot start others, and neither can a review. */
const mayDelegate = Effect.fnUntraced(function* ({ id }: SessionRecord) {
  const { parent, reviews } = yield* taskOf(id)
  return parent === undefined && !reviews.includes(id)
})

const forDelegating = { optional: true, offeredTo: mayDelegate, asks: 'never' } as const

export const listAgents = defineTool({
  ...forDelegating,
  name: 'list_agents',
  description: 'Lists the agents and models that can take a task.',
  input: Struct({}),
  run: () => Effect.map(readyAgents, (agents) => ({ agents })),
})

export const startTask = defineTool({
  ...forDelegating,
  name: START_TASK_TOOL,
  description: `Has another agent work in its own copy of your files, and gives the task's id at once. It sees only \
the prompt. This costs money: use it when the user asks for other agents or parallel work.`,
  input: TaskOrder,
  asks: 'first',
  describe: ({ agent, prompt }) => ({ title: `Start a task for ${agent}: ${oneLine(prompt)}` }),
  run: Effect.fnUntraced(function* (request, session) {
    return { id: yield* (yield* Delegations).start(session, request) }
  }),
})

export const waitForTasks = defineTool({
  ...forDelegating,
  name: 'wait_for_tasks',
  description: "Waits for your tasks, all by default. Gives each one's state, last answer, changed files and check.",
  input: Struct({ ids: optionalKey(Array(String)) }),
  run: Effect.fnUntraced(function* ({ ids }, session) {
    const tasks = yield* (yield* Delegations).wait(session, ids)
    return tasks.length > 0 ? { tasks } : 'This session has started no tasks.'
  }),
})

export const sendToTask = defineTool({
  ...forDelegating,
  name: 'send_to_task',
  description: 'Sends one of your tasks a follow-up. Then wait for it again.',
  input: Struct({ id: String, prompt: String }),
  describe: ({ id, prompt }) => ({ title: `Send to task ${id}: ${oneLine(prompt)}` }),
  run: Effect.fnUntraced(function* ({ id, prompt }, session) {
    yield* (yield* Delegations).send(session, id, prompt)
    return 'Sent.'
  }),
})

export const takeTask = defineTool({
  ...forDelegating,
  name: 'take_task',
  description: "Merges a finished task's changes into your folder. A conflict leaves markers for you to resolve.",
  input: Struct({ id: String }),
  run: Effect.fnUntraced(function* ({ id }, session) {
    const { paths, conflicts } = yield* (yield* Delegations).take(session, id)
    const note = conflicts.length > 0 ? 'Resolve the conflicts, and remove their markers.' : undefined
    return { changed: paths, conflicts, note }
  }),
})
