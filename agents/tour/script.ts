import { join } from 'node:path'
import { BUG, FAREWELLS, FIX, sampleFiles } from './sample-project.ts'

interface Call {
  readonly name: string
  readonly input: object
}

/** One answer of the tour's model. */
export interface Line {
  readonly text?: string
  readonly call?: Call
}

export interface Outcome {
  readonly ok: boolean
  readonly text: string
}

/** Says a line, and hears how its call went. The last line is returned. */
export type Script = Generator<Line, Line, Outcome>

const STEPS = ['Read the script', 'Make one small change', 'Run the test']

/** A step of the plan is done only if it really was. */
function plan(done: readonly boolean[], current?: number): Call {
  const entries = STEPS.map((content, index) => ({
    content,
    status: done[index] ? 'completed' : index === current ? 'in_progress' : 'pending',
  }))
  return { name: 'plan', input: { entries } }
}

const wasRefused = ({ ok, text }: Outcome): boolean => !ok && text.includes('did not run')

function chooseChange(source: string, path: string): Line {
  const edit = (old_string: string, new_string: string): Call => ({
    name: 'edit',
    input: { path, old_string, new_string },
  })
  if (source.includes(BUG)) {
    const text =
      'There is a bug: the total adds each price once, however many were bought. Here is the fix as a diff. Unless your permissions already settle it, **you decide** whether it happens.'
    return { text, call: edit(BUG, FIX) }
  }
  const [first, second] = FAREWELLS
  const [from, to] = source.includes(first) ? [first, second] : [second, first]
  if (source.includes(FIX) && source.includes(from)) {
    return {
      text: 'An earlier tour has fixed the bug in this script, so this time I will change its last line.',
      call: edit(from, to),
    }
  }
  const content = sampleFiles['receipt.sh'].replace(BUG, () => FIX)
  return {
    text: 'This is not the script that I know, so I will offer to write it anew.',
    call: { name: 'write_file', input: { path, content } },
  }
}

const WHAT_NEXT = `### What to try next

| To | Do this |
| --- | --- |
| Work with a real agent | Start a **New session**. Coder needs a model: add one in Settings → Models |
| Compare agents | Pick several for one session. Each gets its own git worktree |
| Be asked less | Answer with **Always allow**, which saves a rule such as the one below |
| Look back | Open **History** to search any session, or replay it |

\`\`\`json
{ "effect": "allow", "command": "npm test *" }
\`\`\`

Say **again** to repeat the tour, or ask about **permissions**, **history**, **side by side** or **models**.`

const verdict = (outcome: Outcome, done: string): string =>
  outcome.ok ? done : wasRefused(outcome) ? 'was rejected, so nothing happened' : 'failed'

function* tour(folder: string): Script {
  const path = join(folder, 'receipt.sh')
  yield {
    text: `## Welcome to Weft\n\nI am a **scripted tour, not an AI**: I follow fixed rules and need no key or network. The tools are real, though. I will read, edit and run a small sample project that Weft keeps for this purpose, and touch none of your files.`,
    call: plan([], 0),
  }
  const read = yield { call: { name: 'read_file', input: { path } } }
  const change = read.ok ? yield chooseChange(read.text, path) : undefined
  const lead = !change
    ? 'I was not able to read the script, so I will leave it alone.'
    : change.ok
      ? 'The file is changed.'
      : `The change ${verdict(change, '')}. An agent is told so, and carries on.`
  const test = yield {
    text: `${lead} Next, a command. Weft checks every command against your rules before it runs.`,
    call: { name: 'bash', input: { command: 'sh test.sh' } },
  }
  yield { call: plan([read.ok, change?.ok ?? false, !wasRefused(test)]) }
  const changeLine = change ? `The change to \`receipt.sh\` ${verdict(change, 'is made')}.` : 'Nothing was changed.'
  const testLine = `The test ${verdict(test, 'passed')}${!test.ok && !wasRefused(test) && !change?.ok ? ', as the script is still unfixed' : ''}.`
  return { text: `### That was one turn\n\n- ${changeLine}\n- ${testLine}\n\n${WHAT_NEXT}` }
}

const topics: [RegExp, string][] = [
  [
    /permission|rule|allow|reject|approv/i,
    '**Permissions.** One policy governs every agent. A preset sets the baseline (`read-only`, `ask`, `edit`, `auto` or `full`), and rules allow, ask about or deny commands, paths and hosts. The strictest rule that matches wins, and every decision is logged. See Settings → Permissions.',
  ],
  [
    /history|replay|search/i,
    '**History.** Weft records every session itself, so it opens at once, even when its agent is gone. You can search them all, replay one along a timeline, and export it.',
  ],
  [
    /side|compare|worktree|parallel/i,
    '**Side by side.** Pick several agents for a new session, and each gets the same prompt in its own git worktree and pane. Then compare their changes and keep the best.',
  ],
  [
    /model|key|agent|coder/i,
    '**Models and agents.** Weft runs any agent that speaks ACP: see Settings → Agents. Its own Coder and Reviewer need a model. Add a key or a local server in Settings → Models.',
  ],
]

/** The first prompt, whatever it says, starts the tour. */
export function* scriptFor(prompt: string, isFirst: boolean, folder: string): Script {
  if (isFirst || /\b(again|repeat|restart|tour)\b/i.test(prompt)) return yield* tour(folder)
  const answer = topics.find(([pattern]) => pattern.test(prompt))?.[1]
  const reminder =
    'I am a scripted tour, not an AI, so I know only a few words: **again**, **permissions**, **history**, **side by side** and **models**.'
  return {
    text: answer
      ? `${answer}\n\n${reminder}`
      : `${reminder} For real work, start a **New session** with another agent.`,
  }
}
