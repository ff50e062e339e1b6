import { hash } from 'node:crypto'
import {
  AfterToolsEvent,
  BeforeInvocationEvent,
  BeforeModelCallEvent,
  BeforeToolsEvent,
  type LocalAgent,
  TextBlock,
} from '@strands-agents/sdk'

const WARN_AT = 4
const STOP_AT = 8
/** A loop can be a few answers long, as when two edits undo each other. */
const LONGEST_LOOP = 4

const WARNING = `[You have made the same calls ${WARN_AT} times in a row with the same results. Do something else, or say what blocks you. If you go on like this, the turn will be stopped.]`

/** How many times in a row the list ends with the same few items. */
function repetitions(rounds: readonly string[]): number {
  let most = 1
  for (let length = 1; length <= LONGEST_LOOP; length++) {
    let matching = length
    while (matching < rounds.length && rounds.at(-1 - matching) === rounds.at(-1 - matching + length)) matching++
    most = Math.max(most, Math.floor(matching / length))
  }
  return most
}

/** Tells a model that repeats its calls to no effect, and then fails the turn. */
export function noticeLoops(agent: LocalAgent): void {
  let rounds: string[] = []
  let calls: { name: string; input: unknown }[] = []
  let hasWarned = false

  agent.addHook(BeforeInvocationEvent, () => void (rounds = []))
  agent.addHook(BeforeToolsEvent, ({ message }) => {
    calls = message.content.filter((block) => block.type === 'toolUseBlock').map(({ name, input }) => ({ name, input }))
  })
  agent.addHook(AfterToolsEvent, ({ message }) => {
    const results = message.content.filter((block) => block.type === 'toolResultBlock').map(({ content }) => content)
    rounds = [...rounds.slice(-STOP_AT * LONGEST_LOOP), hash('sha1', JSON.stringify([calls, results]))]
    const isLoop = repetitions(rounds) >= WARN_AT
    if (isLoop && !hasWarned) results.at(-1)?.push(new TextBlock(WARNING))
    hasWarned = isLoop
  })
  agent.addHook(BeforeModelCallEvent, () => {
    if (repetitions(rounds) < STOP_AT) return
    throw new Error(
      `The turn was stopped, because the model was in a loop: it repeated its call of ${calls[0]?.name} ${STOP_AT} times with the same result. Give it a hint, or choose another model.`,
    )
  })
}
