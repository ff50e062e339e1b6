import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Env } from '../types/agent.ts'
import { at } from '../wire/json.ts'

function hasMember(file: string, name: string): boolean {
  try {
    return Boolean(at(JSON.parse(readFileSync(file, 'utf8')), name))
  } catch {
    return false
  }
}

/** Claude Code bills a key in its environment even when it is logged in. On macOS only `.claude.json` shows the login. */
export function claudeAccount(env: Env): Env {
  const { ANTHROPIC_API_KEY, ...withoutKey } = env
  if (!ANTHROPIC_API_KEY) return env
  const { HOME = homedir(), CLAUDE_CONFIG_DIR, CLAUDE_CODE_OAUTH_TOKEN } = env
  const loggedIn =
    CLAUDE_CODE_OAUTH_TOKEN ||
    hasMember(join(CLAUDE_CONFIG_DIR ?? join(HOME, '.claude'), '.credentials.json'), 'claudeAiOauth') ||
    hasMember(join(CLAUDE_CONFIG_DIR ?? HOME, '.claude.json'), 'oauthAccount')
  return loggedIn ? withoutKey : env
}

/** Codex reads a key only once that way of logging in is chosen. Its adapter chooses the default when it has no login. */
export const codexAccount = (env: Env): Env =>
  env.CODEX_API_KEY || env.OPENAI_API_KEY ? { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}', ...env } : env
