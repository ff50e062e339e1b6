import { Effect } from 'effect'
import { Unsupported } from './errors.ts'
import type { AcpProfile } from './profiles/profile.ts'
import type { AgentFeatures } from './types/agent.ts'
import { at, type Json } from './wire/json.ts'

export function featuresOf({ agentCapabilities, _meta }: Json): AgentFeatures {
  const has = (...path: string[]): boolean => Boolean(at(agentCapabilities, ...path))
  return {
    loadSession: has('loadSession'),
    resumeSession: has('sessionCapabilities', 'resume'),
    closeSession: has('sessionCapabilities', 'close'),
    listSessions: has('sessionCapabilities', 'list'),
    deleteSession: has('sessionCapabilities', 'delete'),
    setTitle: has('sessionCapabilities', 'title'),
    systemPrompt: has('sessionCapabilities', 'systemPrompt'),
    additionalDirectories: has('sessionCapabilities', 'additionalDirectories'),
    image: has('promptCapabilities', 'image'),
    audio: has('promptCapabilities', 'audio'),
    embeddedContext: has('promptCapabilities', 'embeddedContext'),
    mcpHttp: has('mcpCapabilities', 'http'),
    mcpSse: has('mcpCapabilities', 'sse'),
    authStatus: has('auth', 'status'),
    logout: has('auth', 'logout'),
    steering: at(_meta, 'steering', 'supported') === true,
  }
}

const ABILITIES = {
  loadSession: 'load an earlier session',
  listSessions: 'list its sessions',
  deleteSession: 'delete a session',
  setTitle: 'rename a session',
  logout: 'log out',
}

export function requireFeature(
  { features, profile }: { readonly features: AgentFeatures; readonly profile: AcpProfile },
  feature: keyof typeof ABILITIES,
): Effect.Effect<void, Unsupported> {
  if (features[feature]) return Effect.void
  return Effect.fail(new Unsupported({ feature, message: `${profile.name} cannot ${ABILITIES[feature]}.` }))
}
