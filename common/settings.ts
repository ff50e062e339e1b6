import { Schema } from 'effect'
import { Preset, Rule } from './rules.ts'

const { Struct, Record, Array, String, NonEmptyString } = Schema

const key = <S extends Schema.Top>(schema: S, description: string): Schema.optionalKey<S['Rebuild']> =>
  Schema.optionalKey(schema.annotate({ description }))

const Variables = Record(String, String)
const Count = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))

export const TASK_LIMITS = { tasksAtOnce: 4, tasksInAll: 12 }

export const SandboxSetting = Schema.Literals(['on', 'if-available', 'off'])
export type SandboxSetting = typeof SandboxSetting.Type

export const AgentSettings = Struct({
  name: key(NonEmptyString, 'The name shown in the window.'),
  command: key(NonEmptyString, 'A program that speaks ACP on stdio.'),
  args: key(Array(String), "The program's arguments."),
  env: key(Variables, "Added to the agent's environment."),
  systemPrompt: key(String, 'Instructions for the agent. Without a command, this defines an agent of your own.'),
  model: key(NonEmptyString, 'For a bundled agent or your own: the name of an entry in "models".'),
  tools: key(Array(NonEmptyString), 'For your own agent: the bundled tools that it may use.'),
  sandbox: key(SandboxSetting, 'For this agent, instead of the general setting.'),
})
export type AgentSettings = typeof AgentSettings.Type

export const Provider = Schema.Literals(['anthropic', 'openai', 'openai-compatible', 'bedrock', 'google'])
export type Provider = typeof Provider.Type

export const ModelSettings = Struct({
  provider: Provider,
  model: NonEmptyString.annotate({ description: "The provider's id for the model." }),
  baseUrl: key(NonEmptyString, "The endpoint, when it is not the provider's own."),
  apiKeyEnv: key(NonEmptyString, 'The environment variable that holds the key.'),
  region: key(NonEmptyString, 'For Bedrock: the AWS region.'),
  contextWindow: key(Schema.Int, 'How many tokens fit in the context.'),
  maxTokens: key(Schema.Int, 'How many tokens one answer may have.'),
})
export type ModelSettings = typeof ModelSettings.Type

export const McpServerSettings = Struct({
  command: key(NonEmptyString, 'A program that serves MCP on stdio.'),
  args: key(Array(String), "The program's arguments."),
  env: key(Variables, "Added to the program's environment."),
  url: key(NonEmptyString, 'The address of a server, instead of a command.'),
  type: key(Schema.Literals(['stdio', 'http', 'sse']), 'The transport. A URL means http unless this says sse.'),
  headers: key(Variables, 'Sent with each request to the URL.'),
  agents: key(Array(NonEmptyString), 'The agents that get this server. All of them when left out.'),
})
export type McpServerSettings = typeof McpServerSettings.Type

export const ProjectSettings = Struct({
  copy: key(Array(NonEmptyString), 'Ignored files to copy into each new worktree.'),
  setup: key(String, 'The command that prepares a new worktree.'),
  check: key(
    String,
    'The command that tells whether the work is sound. Where there is one, nothing lands unless it passes.',
  ),
  checkAfterTurn: key(
    Schema.Literals(['off', 'run', 'mend']),
    'Whether the check follows each turn that changed files. With "mend", a failure goes back to the agent.',
  ),
  checkOutside: key(Schema.Boolean, 'Whether the check runs outside the sandbox.'),
  reviewer: key(String, 'The agent that reviews each task after its turn.'),
  modes: key(Variables, 'By agent: the mode to start in, instead of its asking mode.'),
  sandbox: key(SandboxSetting, "For this project, instead of the agent's or the general setting."),
  starterRulesOffered: key(Schema.Boolean, 'Whether the starter rules have been offered.'),
})
export type ProjectSettings = typeof ProjectSettings.Type

export const Settings = Struct({
  $schema: Schema.optionalKey(String),
  version: key(Schema.Literal(1), 'The version of this format.'),
  agents: key(Record(String, AgentSettings), 'Agents by id.'),
  models: key(Record(String, ModelSettings), 'Models for the bundled agents, by name.'),
  defaultModel: key(NonEmptyString, 'The model that bundled agents start with.'),
  mcpServers: key(Record(String, McpServerSettings), 'MCP servers by name.'),
  policy: key(
    Struct({ preset: Schema.optionalKey(Preset), rules: Schema.optionalKey(Array(Rule)) }),
    'What agents may do.',
  ),
  sandbox: key(
    SandboxSetting,
    'Whether agents are confined. Where there is no sandbox, "on" keeps an outside agent from a folder with secrets.',
  ),
  projects: key(Record(String, ProjectSettings), 'Choices for a project, by its folder.'),
  agentTools: key(
    Struct({
      enabled: key(Schema.Boolean, "Whether agents can search the project's history and start tasks for other agents."),
      tasksAtOnce: key(Count, `How many of a session's tasks may work at once. ${TASK_LIMITS.tasksAtOnce} by default.`),
      tasksInAll: key(Count, `How many tasks a session may start in all. ${TASK_LIMITS.tasksInAll} by default.`),
    }),
    'The tools with which agents work with other agents.',
  ),
  theme: key(Schema.Literals(['system', 'light', 'dark']), 'The colours of the window.'),
  editor: key(NonEmptyString, 'The program that opens files, such as code or zed.'),
})
export type Settings = typeof Settings.Type

export interface SettingsProblem {
  readonly line: number
  readonly message: string
}

/** The settings in force. A section with a problem keeps its last good value. */
export interface SettingsState {
  readonly file: string
  readonly settings: Settings
  readonly problems: readonly SettingsProblem[]
  /** The policy has never been read whole, so everything asks. */
  readonly policyUnknown: boolean
}
