import snapshot from './acp-registry.json' with { type: 'json' }
import { generic, NO_LAUNCH_OPTIONS } from './generic.ts'
import type { AcpProfile } from './profile.ts'

/** An agent in the snapshot of the ACP registry, which `npm run registry` writes. */
export interface Listing {
  readonly id: string
  readonly name: string
  readonly command: string
  readonly args: readonly string[]
  /** Variables to set. */
  readonly env?: Readonly<Record<string, string>>
  readonly npm?: string
}

const WARNING =
  'This profile has not been run against the agent. Its command comes from public listings, and its variables are a guess.'

/** For agents that work with any provider's models. */
const PROVIDERS = ['ANTHROPIC_*', 'OPENAI_*', 'GEMINI_*', 'GOOGLE_*', 'AWS_*', 'OPENROUTER_*']

/** The registry's ids for agents that Weft knows under another. */
const OWN_IDS: Readonly<Record<string, string>> = {
  'claude-acp': 'claude',
  'claude-code-acp': 'claude',
  'codex-acp': 'codex',
  'codebuddy-code': 'codebuddy',
  'factory-droid': 'droid',
  'github-copilot': 'copilot',
  'github-copilot-cli': 'copilot',
  'mistral-vibe': 'vibe',
  'pi-acp': 'pi',
  'qwen-code': 'qwen',
}

function overlaid(
  id: string,
  name: string,
  commandLine: string,
  reads: string[],
  npm?: string,
): Listing & { reads: string[] } {
  const [command = '', ...args] = commandLine.split(' ')
  return { id, name, command, args, reads, npm }
}

/** What the registry lacks: the variables that an agent reads, and a command for as long as it does not list the agent. */
const OVERLAY = [
  overlaid('auggie', 'Auggie', 'auggie --acp', ['AUGMENT_*'], '@augmentcode/auggie'),
  overlaid('cline', 'Cline', 'cline --acp', ['CLINE_*', ...PROVIDERS], 'cline'),
  overlaid('codebuddy', 'CodeBuddy', 'codebuddy --acp', ['CODEBUDDY_*']),
  overlaid('cursor', 'Cursor', 'cursor-agent acp', ['CURSOR_*']),
  overlaid('droid', 'Factory Droid', 'droid exec --output-format acp', ['FACTORY_*']),
  overlaid('goose', 'Goose', 'goose acp', ['GOOSE_*', ...PROVIDERS]),
  overlaid('grok', 'Grok', 'grok agent stdio', ['GROK_*', 'XAI_*'], '@xai-official/grok'),
  overlaid('junie', 'Junie', 'junie --acp=true', ['JUNIE_*'], '@jetbrains/junie-cli'),
  overlaid('kimi', 'Kimi', 'kimi acp', ['KIMI_*', 'MOONSHOT_*']),
  overlaid('kiro', 'Kiro', 'kiro-cli acp', ['KIRO_*', 'AWS_*']),
  overlaid('openclaw', 'OpenClaw', 'openclaw acp', ['OPENCLAW_*']),
  overlaid('pi', 'Pi', 'pi-acp', ['PI_*', ...PROVIDERS], 'pi-acp'),
  overlaid('qoder', 'Qoder', 'qodercli --acp', ['QODER_*']),
  overlaid('vibe', 'Mistral Vibe', 'vibe-acp', ['VIBE_*', 'MISTRAL_*']),
]

/** Profiles for agents that can be launched, but whose behaviour nobody has checked. */
export function unverifiedBeside(
  verified: readonly AcpProfile[],
  listings: readonly Listing[] = snapshot.agents,
): AcpProfile[] {
  const byId = new Map([...OVERLAY, ...listings].map((listing) => [OWN_IDS[listing.id] ?? listing.id, listing]))
  for (const { agent } of verified) byId.delete(agent)
  return [...byId].map(([agent, { name, command, args, env = {}, npm }]) => ({
    ...generic,
    agent,
    name,
    command,
    args,
    env: OVERLAY.find(({ id }) => id === agent)?.reads ?? [],
    warnings: [WARNING],
    launchOptions: () => ({ ...NO_LAUNCH_OPTIONS, env }),
    ...(npm && { npm: { package: npm } }),
  }))
}
