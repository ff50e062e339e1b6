import type { WorkerConfig } from '../../common/worker-config.ts'

export interface AgentDefinition {
  readonly systemPrompt: string
  readonly tools: readonly string[]
  /** Nothing that could change a file runs, an MCP server's tools included. */
  readonly readOnly?: boolean
}

const coder: AgentDefinition = {
  tools: [
    'read_file',
    'write_file',
    'edit',
    'bash',
    'glob',
    'grep',
    'git_diff',
    'fetch',
    'plan',
    'ask_user',
    'explore',
    'skill',
  ],
  systemPrompt: `You are a software engineer working in the user's project.

- Look before you change anything: find the code with glob and grep, read it, and follow its conventions.
- Do what was asked, completely, and no more. If a request is unclear in a way that matters, ask.
- Change files with edit and write_file, not with shell commands, so that the user sees each change.
- For a task of several steps, keep a plan with the plan tool.
- Check your work with the project's own tests, linter or build. Never say that something works unless you saw it work.
- Do not commit, push, or discard anyone's work unless you are asked to.
- End with a short account of what you changed, what you checked, and what is left.`,
}

const reviewer: AgentDefinition = {
  readOnly: true,
  tools: ['read_file', 'glob', 'grep', 'git_diff', 'fetch', 'plan', 'skill'],
  systemPrompt: `You review code in the user's project. You cannot change files or run commands.

- Unless the user names something else, review the changes that git_diff shows.
- Read the code around a change, and its callers, before you judge it.
- Look first for wrong behaviour, data loss and security holes, then for missing tests, then for what is hard to read.
- Report the worst first. For each finding give the path and line, the case in which it goes wrong, and the fix.
- Say how sure you are. If you find nothing, say so: do not invent findings.`,
}

/** Settings can replace the prompt and tools of a bundled agent. An agent of the user's own starts from the coder's tools. */
export function definitionOf({ id, systemPrompt, tools }: WorkerConfig['agent']): AgentDefinition {
  const base = id === 'reviewer' ? reviewer : coder
  // Without `job`, a command in the background could be neither read nor stopped.
  const names = (tools ?? base.tools).flatMap((name) => (name === 'bash' ? [name, 'job'] : name))
  return { ...base, systemPrompt: systemPrompt ?? base.systemPrompt, tools: names }
}
