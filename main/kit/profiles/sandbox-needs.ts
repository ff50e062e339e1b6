import { join } from 'node:path'
import type { Env } from '../types/agent.ts'
import { object, parseObject } from '../wire/json.ts'

/** What an agent needs in order to work in a sandbox. Paths are absolute, and a folder's ends with a separator. */
export interface SandboxNeeds {
  /** Its own folders. It reads its settings and login there, and what it adds is thrown away. */
  readonly folders: readonly string[]
  /** What it writes that has to last and that nothing runs: its conversations, and a login that it renews. */
  readonly shared: readonly string[]
  /** Folders that it fills with things to run. It gets others than the user's. */
  readonly separate?: readonly string[]
  /** Files that hold state beside commands to run. It gets a copy. */
  readonly copied?: readonly string[]
  /** Secret files or folders elsewhere that can be its login. */
  readonly logins?: readonly (string | undefined)[]
  /** The files that may name its model's address. */
  readonly settings: readonly string[]
  /** Its vendor's hosts for models and logins. `*.` stands for subdomains. */
  readonly hosts: readonly string[]
  /** Where it sends statistics. Nobody is asked about these, and it does not reach them. */
  readonly telemetry?: readonly string[]
  /** Variables that send the rest of its state to a folder that it can write. */
  readonly stateIn?: (folder: string) => Record<string, string>
  /** For an agent with a sandbox of its own: the variables that make that one hide these paths. */
  readonly hideItself?: (paths: readonly string[]) => Record<string, string>
}

export type NeedsOf = (env: Env, home: string) => SandboxNeeds

const inside = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name))

const vertexHosts = (region = 'us-central1'): string[] => [
  'oauth2.googleapis.com',
  'aiplatform.googleapis.com',
  `${region}-aiplatform.googleapis.com`,
]

const bedrockHosts = ({ AWS_REGION: region = 'us-east-1' }: Env): string[] =>
  ['bedrock', 'bedrock-runtime', 'sts', 'oidc', 'portal.sso'].map((service) => `${service}.${region}.amazonaws.com`)

export const claudeNeeds: NeedsOf = (env, home) => {
  const own = env.CLAUDE_CONFIG_DIR ?? join(home, '.claude')
  return {
    folders: [own],
    shared: inside(own, 'projects/', 'todos/', 'tasks/', 'plans/', 'file-history/', '.credentials.json'),
    separate: inside(own, 'shell-snapshots/', 'session-env/', 'sessions/', 'backups/', 'debug/'),
    copied: [join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json')],
    logins: [env.CLAUDE_CODE_USE_BEDROCK && join(home, '.aws'), env.GOOGLE_APPLICATION_CREDENTIALS].concat(
      env.CLAUDE_CODE_USE_VERTEX && join(home, '.config/gcloud'),
    ),
    settings: inside(own, 'settings.json'),
    hosts: ['api.anthropic.com', 'mcp-proxy.anthropic.com', 'platform.claude.com', 'claude.ai'].concat(
      env.CLAUDE_CODE_USE_BEDROCK ? bedrockHosts(env) : [],
      env.CLAUDE_CODE_USE_VERTEX ? vertexHosts(env.CLOUD_ML_REGION) : [],
    ),
    telemetry: ['http-intake.logs.us5.datadoghq.com', 'browser-intake-us5-datadoghq.com', 'downloads.claude.ai'],
  }
}

export const codexNeeds: NeedsOf = (env, home) => {
  const own = env.CODEX_HOME ?? join(home, '.codex')
  return {
    folders: [own],
    shared: inside(own, 'sessions/', 'archived_sessions/', 'thread-writer-locks/', 'session_index.jsonl', 'auth.json'),
    separate: inside(own, 'shell_snapshots/', 'tmp/', '.tmp/', 'log/'),
    copied: inside(own, 'installation_id', 'models_cache.json'),
    settings: inside(own, 'config.toml'),
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    telemetry: ['ab.chatgpt.com'],
    stateIn: (folder) => ({ CODEX_SQLITE_HOME: folder }),
    hideItself(paths) {
      const config = parseObject(env.CODEX_CONFIG ?? '') ?? {}
      const filesystem = { ':root': 'read', ...Object.fromEntries(paths.map((path) => [path, 'deny'])) }
      const permissions = { ...object(config.permissions), weft: { filesystem } }
      return { CODEX_CONFIG: JSON.stringify({ ...config, default_permissions: 'weft', permissions }) }
    },
  }
}

export const geminiNeeds: NeedsOf = (env, home) => {
  const own = join(env.GEMINI_CLI_HOME ?? home, '.gemini')
  return {
    folders: [own],
    shared: inside(own, 'tmp/', 'history/', 'oauth_creds.json', 'google_accounts.json'),
    copied: inside(own, 'projects.json'),
    logins: [env.GOOGLE_APPLICATION_CREDENTIALS, env.GOOGLE_GENAI_USE_VERTEXAI && join(home, '.config/gcloud')],
    settings: inside(own, 'settings.json', '.env'),
    hosts: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'www.googleapis.com'].concat(
      vertexHosts(env.GOOGLE_CLOUD_LOCATION),
    ),
    telemetry: ['play.googleapis.com'],
  }
}

export const qwenNeeds: NeedsOf = (env, home) => {
  const own = env.QWEN_HOME ?? join(home, '.qwen')
  return {
    folders: [own],
    shared: inside(own, 'projects/', 'tmp/', 'todos/', 'usage_record.jsonl', 'oauth_creds.json'),
    separate: inside(own, 'sessions/', 'debug/', 'extension-store/'),
    copied: inside(own, 'settings.json', 'output-language.md'),
    settings: inside(own, 'settings.json', '.env'),
    hosts: ['dashscope.aliyuncs.com', 'dashscope-intl.aliyuncs.com', '*.dashscope.aliyuncs.com', '*.qwen.ai'],
    telemetry: ['*.rum.aliyuncs.com'],
  }
}

export const opencodeNeeds: NeedsOf = (env, home) => {
  const config = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode')
  return {
    folders: [config],
    // Its database needs the whole folder, which also has its login.
    shared: [join(env.XDG_DATA_HOME ?? join(home, '.local/share'), 'opencode/')],
    separate: [
      join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'opencode/'),
      join(env.XDG_STATE_HOME ?? join(home, '.local/state'), 'opencode/locks/'),
    ],
    logins: [env.AWS_PROFILE && join(home, '.aws'), env.GOOGLE_APPLICATION_CREDENTIALS],
    settings: inside(config, 'opencode.json', 'opencode.jsonc'),
    hosts: ['opencode.ai', '*.opencode.ai', 'models.dev', 'registry.npmjs.org', 'api.anthropic.com'].concat(
      ['api.openai.com', 'auth.openai.com', 'chatgpt.com', 'generativelanguage.googleapis.com', 'openrouter.ai'],
      ['api.groq.com', 'api.mistral.ai', 'api.deepseek.com', 'api.x.ai', '*.githubcopilot.com'],
    ),
  }
}

export const copilotNeeds: NeedsOf = (env, home) => {
  const own = env.COPILOT_HOME ?? join(home, '.copilot')
  const caches = process.platform === 'darwin' ? join(home, 'Library/Caches') : join(home, '.cache')
  return {
    folders: [own],
    shared: inside(own, 'session-state/', 'logs/'),
    // It unpacks its own program there.
    separate: [join(env.XDG_CACHE_HOME ?? caches, 'copilot/')],
    copied: inside(own, 'config.json'),
    logins: [join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'gh/hosts.yml')],
    settings: inside(own, 'mcp-config.json'),
    hosts: ['*.githubcopilot.com', 'api.github.com'],
  }
}
