import { Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { ConfigOption, SessionControls, TranscriptItem, Usage } from '../../common/transcript/index.ts'
import type { RunSummary } from '../../common/workspace.ts'
import { TerminalEnvironment } from '../processes/index.ts'
import { Agents } from '../agents/index.ts'
import { Journal, SessionStore } from '../history/index.ts'
import { availableModels } from '../models/index.ts'
import { SettingsFile } from '../settings/index.ts'
import { abridge } from '../workspace/index.ts'

const ANSWER_LIMIT = 20_000
const SESSIONS_SEARCHED = 200

const modelOption = ({ options }: SessionControls): Extract<ConfigOption, { type: 'select' }> | undefined =>
  options?.filter((option) => option.type === 'select').find(({ category }) => category === 'model')

const tokensOf = ({ totalTokens, inputTokens = 0, outputTokens = 0 }: Usage): number =>
  totalTokens ?? inputTokens + outputTokens

function summarise(
  { id, choices }: SessionRecord,
  items: readonly TranscriptItem[],
  controls: SessionControls,
): RunSummary {
  const approvals = { byPolicy: 0, byUser: 0, rejected: 0 }
  let [turns, duration, startedAt, answer] = [0, 0, 0, '']
  let tokens: number | undefined
  let failure: string | undefined
  for (const item of items) {
    if (item.type === 'prompt') {
      ;[startedAt, answer, failure] = [item.at, '', undefined]
      if (!item.automatic) turns++
    } else if (item.type === 'text' && item.text.trim()) answer = item.text
    else if (item.type === 'finish') {
      // A turn that Weft was killed in is closed only at the next start.
      duration += (item.reason === 'interrupted' ? (items[item.index - 1]?.lastAt ?? startedAt) : item.at) - startedAt
      if (item.usage) tokens = (tokens ?? 0) + tokensOf(item.usage)
      failure = item.failure?.message
    } else if (item.type === 'tool' && item.approval?.state === 'rejected') approvals.rejected++
    else if (item.type === 'tool' && item.approval?.state === 'allowed') {
      approvals[item.approval.by === 'user' ? 'byUser' : 'byPolicy']++
    }
  }
  const option = modelOption(controls)
  const model =
    option?.choices.find(({ value }) => value === option.value)?.name ?? Object.values(choices ?? {})[0]?.toString()
  const cost = controls.context?.cost
  return {
    sessionId: id,
    model,
    answer: abridge(answer, ANSWER_LIMIT),
    failure,
    turns,
    duration,
    tokens,
    cost,
    approvals,
  }
}

/** The sessions of a fan-out, by run. A run that was handed to another agent has several, the present one last. */
export const runsOf = Effect.fnUntraced(function* (group: string) {
  const sessions = yield* (yield* SessionStore).inGroup(group)
  return [...Map.groupBy(sessions, ({ id, worktree }) => worktree?.root ?? id).values()]
})

/** A later session of a run speaks for it, and adds to what it has taken. */
const handedOn = (earlier: RunSummary, later: RunSummary): RunSummary => ({
  ...later,
  turns: earlier.turns + later.turns,
  duration: earlier.duration + later.duration,
  tokens: (earlier.tokens ?? 0) + (later.tokens ?? 0) || undefined,
  cost:
    earlier.cost && earlier.cost.currency === later.cost?.currency
      ? { ...later.cost, amount: earlier.cost.amount + later.cost.amount }
      : (later.cost ?? earlier.cost),
})

export const compareRuns = Effect.fnUntraced(function* (group: string) {
  const store = yield* SessionStore
  const journal = yield* Journal
  const summaryOf = (session: SessionRecord): Effect.Effect<RunSummary, WeftError> =>
    Effect.zipWith(journal.items(session.id), store.controls(session.id), (items, controls) =>
      summarise(session, items, controls),
    )
  return yield* Effect.forEach(yield* runsOf(group), (run) =>
    Effect.map(Effect.forEach(run, summaryOf), (all) => all.reduce(handedOn)),
  )
})

/** The models that the bundled agents can run on, or those that another agent offered in its latest session with any. */
export const modelsOf = Effect.fnUntraced(function* (agent: string) {
  const { kind } = yield* (yield* Agents).require(agent)
  if (kind === 'bundled' || kind === 'own') {
    const { settings } = yield* (yield* SettingsFile).current
    const models = availableModels(settings, yield* (yield* TerminalEnvironment).withKeys())
    return { optionId: 'model', choices: models.map(([name]) => ({ value: name, name })) }
  }
  const store = yield* SessionStore
  for (const session of yield* store.recent(SESSIONS_SEARCHED)) {
    const option = session.agent === agent ? modelOption(yield* store.controls(session.id)) : undefined
    if (option) return { optionId: option.id, choices: option.choices }
  }
  return null
})
