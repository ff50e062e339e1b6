import type { Command } from '../bridge/index.ts'

const INIT = `Write an AGENTS.md at the root of this project, for coding agents that are new to it. If there is one, or a CLAUDE.md, improve that and keep what is still true.

First read the README, the build and CI configuration, and some of the code and tests. Then give, in under 60 lines:
- the commands to build, lint and test, and to run a single test;
- how the code is laid out, as far as a listing of its folders does not tell;
- the conventions and traps that an agent would otherwise get wrong.

Write only what you have seen to be true. Leave out advice that holds for any project.`

export const init: Command = {
  name: 'init',
  description: 'Write an AGENTS.md for this project',
  run: (wishes) => ({ prompt: `${INIT}\n\n${wishes}`.trimEnd() }),
}

/** `summarise` says whether there was anything to summarise. */
export const compact = (summarise: (focus: string, signal: AbortSignal) => Promise<boolean>): Command => ({
  name: 'compact',
  description: 'Summarise the conversation, to free the context',
  input: { hint: 'what to keep' },
  run: async (focus, signal) => ({
    answer: (await summarise(focus, signal)) ? 'The conversation is summarised.' : 'There is nothing to summarise yet.',
  }),
})
