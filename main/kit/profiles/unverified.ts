import { generic } from './generic.ts'
import type { AcpProfile } from './profile.ts'

const WARNING =
  'This profile has not been run against the agent. Its command comes from public listings, and its variables are a guess.'

function listed(agent: string, name: string, commandLine: string, env: string[], npm?: string): AcpProfile {
  const [command = '', ...args] = commandLine.split(' ')
  return { ...generic, agent, name, command, args, env, warnings: [WARNING], ...(npm && { npm: { package: npm } }) }
}

/** For agents that work with any provider's models. */
const PROVIDERS = ['ANTHROPIC_*', 'OPENAI_*', 'GEMINI_*', 'GOOGLE_*', 'AWS_*', 'OPENROUTER_*']

/** Well-known agents that can be launched, but whose behaviour nobody has checked. */
export const unverified: readonly AcpProfile[] = [
  listed('auggie', 'Auggie', 'auggie --acp', ['AUGMENT_*'], '@augmentcode/auggie'),
  listed('cline', 'Cline', 'cline --acp', ['CLINE_*', ...PROVIDERS], 'cline'),
  listed('codebuddy', 'CodeBuddy', 'codebuddy --acp', ['CODEBUDDY_*']),
  listed('cursor', 'Cursor', 'cursor-agent acp', ['CURSOR_*']),
  listed('droid', 'Factory Droid', 'droid exec --output-format acp', ['FACTORY_*']),
  listed('goose', 'Goose', 'goose acp', ['GOOSE_*', ...PROVIDERS]),
  listed('grok', 'Grok', 'grok agent stdio', ['GROK_*', 'XAI_*'], '@xai-official/grok'),
  listed('junie', 'Junie', 'junie --acp=true', ['JUNIE_*'], '@jetbrains/junie-cli'),
  listed('kimi', 'Kimi', 'kimi acp', ['KIMI_*', 'MOONSHOT_*']),
  listed('kiro', 'Kiro', 'kiro-cli acp', ['KIRO_*', 'AWS_*']),
  listed('openclaw', 'OpenClaw', 'openclaw acp', ['OPENCLAW_*']),
  listed('pi', 'Pi', 'pi-acp', ['PI_*', ...PROVIDERS], 'pi-acp'),
  listed('qoder', 'Qoder', 'qodercli --acp', ['QODER_*']),
  listed('vibe', 'Mistral Vibe', 'vibe-acp', ['VIBE_*', 'MISTRAL_*']),
]
