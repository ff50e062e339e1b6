import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { resolveProfile } from '../../main/kit/index.ts'
import { programOf, type RealAgent } from './install.ts'
import { requireIsolation } from './isolation.ts'

interface Recipe {
  args?: string[]
  env: Record<string, string | undefined>
  /** By path in the home folder. */
  files?: Record<string, string>
}

const quiet = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
}
const switchedOn = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '1']))

const codexConfig = (url: string, key?: string) => `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
chatgpt_base_url = "${url}/chatgpt"
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
[model_providers.mock]
name = "Mock"
base_url = "${url}/v1"
wire_api = "responses"
${key ? 'env_key = "MOCK_API_KEY"' : 'requires_openai_auth = true'}
`

const openCodeConfig = (url: string, apiKey?: string) => ({
  model: 'mock/mock-model',
  share: 'disabled',
  enabled_providers: ['mock'],
  provider: {
    mock: {
      npm: '@ai-sdk/openai-compatible',
      name: 'Mock',
      options: { baseURL: `${url}/v1`, apiKey },
      models: { 'mock-model': { name: 'Mock', limit: { context: 128_000, output: 8000 } } },
    },
  },
})

const recipes: Record<RealAgent, (url: string, key?: string) => Recipe> = {
  claude: (url, key) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      ...switchedOn(
        'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
        'DISABLE_TELEMETRY',
        'DISABLE_ERROR_REPORTING',
        'DISABLE_AUTOUPDATER',
      ),
    },
  }),
  codex: (url, key) => ({ env: { MOCK_API_KEY: key }, files: { '.codex/config.toml': codexConfig(url, key) } }),
  gemini: (url, key) => ({
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
      GEMINI_MODEL: 'gemini-2.5-pro',
      GEMINI_FORCE_FILE_STORAGE: 'true',
    },
    files: {
      '.gemini/settings.json': JSON.stringify({ ...quiet, security: { auth: { selectedType: 'gemini-api-key' } } }),
    },
  }),
  qwen: (url, key) => ({
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key, OPENAI_MODEL: 'mock-model' },
    files: {
      '.qwen/settings.json': JSON.stringify({
        ...quiet,
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
      }),
    },
  }),
  opencode: (url, key) => ({
    env: {
      ...switchedOn(
        ...['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'].map((name) => `OPENCODE_DISABLE_${name}`),
      ),
      npm_config_registry: `${url}/npm`,
      OPENCODE_CONFIG_CONTENT: JSON.stringify(openCodeConfig(url, key)),
    },
  }),
  copilot: (url, key) => ({
    args: ['--no-auto-update', '--disable-client-telemetry', '--disable-builtin-mcps'],
    env: key
      ? {
          COPILOT_OFFLINE: 'true',
          COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
          COPILOT_PROVIDER_API_KEY: key,
          COPILOT_MODEL: 'mock-model',
        }
      : { COPILOT_API_URL: url },
  }),
}

/**
 * Sets up a scratch home folder for a real agent on the mock model at `url`, and returns the agent's entry for
 * `agents` in settings.json, which is also its whole environment.
 */
export function realAgent(
  agent: RealAgent,
  { url, home, loggedIn = true }: { url: string; home: string; loggedIn?: boolean },
) {
  requireIsolation()
  const { args = [], env, files = {} } = recipes[agent](url, loggedIn ? 'dummy-key-for-the-mock' : undefined)
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), contents)
  }
  const variables = Object.entries({ ...env, HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` })
  return {
    command: programOf(agent),
    args: [...resolveProfile({ agent }).args, ...args],
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)) as Record<string, string>,
  }
}
