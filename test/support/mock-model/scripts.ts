/** A tool call by its name and arguments, sent as it is. `freeform` is the input of a Responses custom tool. */
export interface Call {
  name: string
  args?: unknown
  freeform?: string
  /** The Responses namespace that holds the tool. */
  namespace?: string
}

/** One answer of the model. */
export interface Step {
  think?: string
  text?: string
  /** Sends the text word by word, with this many milliseconds between events. */
  gap?: number
  /** A call in general terms, fitted to whichever tool the agent offers for the job. */
  tool?: 'read' | 'edit' | 'write' | 'shell'
  path?: string
  from?: string
  to?: string
  body?: string
  command?: string
  calls?: Call[]
  /** Ends the answer as one that ran out of tokens. */
  truncated?: boolean
  /** Answers with an HTTP error instead. */
  error?: { status: number; message: string; code?: string; headers?: Record<string, string> }
  /** Sends these server-sent events instead, for shapes that only some servers produce. */
  events?: unknown[]
  /** Keeps the answer open after its text, until this settles. */
  hold?: Promise<unknown>
  inputTokens?: number
  /** For Anthropic. */
  cachedTokens?: number
  /** For Anthropic, Bedrock and Gemini, in the provider's words. */
  stopReason?: string
  /** For the Responses API. */
  phase?: string
}

export interface OfferedTool {
  name: string
  schema?: any
}

export const shell = (command: string): Step => ({ tool: 'shell', command })

// Numbered, because a repeated word trips Gemini's loop detector.
const ticks = (count: number) => Array.from({ length: count }, (_, index) => `tick${index} `).join('')

export const standardScripts = (dir: string): Record<string, Step[]> => ({
  tools: [
    {
      think: 'I should read the notes first.',
      text: 'Let me look at the notes.',
      tool: 'read',
      path: `${dir}/notes.txt`,
    },
    { text: 'Now an edit.', tool: 'edit', path: `${dir}/notes.txt`, from: 'beta', to: 'BETA' },
    { tool: 'write', path: `${dir}/new.txt`, body: 'fresh file\n' },
    shell('ls'),
    shell(`node -e "console.log('one');setTimeout(()=>console.log('two'),1500)" && touch allowed.txt`),
    shell('touch rejected.txt'),
    { text: 'All steps are **done**.' },
  ],
  fail: [shell('ls no-such-file'), { text: 'That failed.' }],
  touch: [shell('touch again.txt'), { text: 'Touched.' }],
  touch2: [shell('touch other.txt'), { text: 'Touched.' }],
  build: [shell('node build.js'), { text: 'Built.' }],
  write: [{ tool: 'write', path: `${dir}/w${Date.now() % 1e5}.txt`, body: 'x\n' }, { text: 'Written.' }],
  sleep: [shell('node -e "setTimeout(()=>{},45000)"'), { text: 'Slept.' }],
  slow: [{ text: ticks(150), gap: 100 }],
  brief: [{ text: ticks(20), gap: 100 }],
  hello: [{ think: 'A greeting.', text: 'Hello from the mock.' }],
  error: [{ error: { status: 400, message: 'mock: scripted failure' } }],
})

const toolNames = {
  read: ['Read', 'read_file', 'read', 'view'],
  edit: ['Edit', 'replace', 'edit'],
  write: ['Write', 'write_file', 'write', 'create'],
  shell: ['Bash', 'run_shell_command', 'bash', 'exec_command', 'shell_command'],
}

export const findTool = (job: keyof typeof toolNames, tools: OfferedTool[]) =>
  toolNames[job].map((name) => tools.find((tool) => tool.name === name)).find(Boolean)

function fitPatch(step: Step, tools: OfferedTool[]): Call {
  const hunk =
    step.tool === 'edit'
      ? `*** Update File: ${step.path}\n@@\n-${step.from}\n+${step.to}`
      : `*** Add File: ${step.path}\n+${step.body?.trim()}`
  const patch = `*** Begin Patch\n${hunk}\n*** End Patch\n`
  if (tools.some((tool) => tool.name === 'apply_patch')) return { name: 'apply_patch', freeform: patch }
  return fitCall(shell(`apply_patch <<'EOF'\n${patch}EOF`), tools)
}

/** Fills in the schema that the agent sent, so that one script drives every agent. */
export function fitCall(step: Step, tools: OfferedTool[]): Call {
  const tool = findTool(step.tool!, tools)
  if (!tool && step.tool === 'shell') return { name: 'bash', args: { command: step.command } }
  if (!tool) return step.tool === 'read' ? fitCall(shell(`cat ${step.path}`), tools) : fitPatch(step, tools)

  const known: [string[], string | undefined][] = [
    [['file_path', 'filePath', 'path'], step.path],
    [['old_string', 'oldString', 'old_str'], step.from],
    [['new_string', 'newString', 'new_str'], step.to],
    [['content', 'file_text'], step.body],
    [['command', 'cmd'], step.command],
    [['description', 'instruction'], `Lab ${step.tool} step`],
  ]
  const fillers: Record<string, unknown> = { boolean: false, number: 1, integer: 1 }
  const args: Record<string, unknown> = {}
  for (const [key, property] of Object.entries<any>(tool.schema?.properties ?? {})) {
    const value = known.find(([keys]) => keys.includes(key))?.[1]
    if (value !== undefined) args[key] = value
    else if (tool.schema.required?.includes(key)) args[key] = fillers[property.type] ?? property.enum?.[0] ?? 'lab'
  }
  // Codex runs commands in its sandbox and asks the user only when the model requests approval.
  if (tool.name === 'exec_command' && step.command?.includes('touch ')) {
    Object.assign(args, { sandbox_permissions: 'require_escalated', justification: 'May I create a file?' })
  }
  return { name: tool.name, args }
}
