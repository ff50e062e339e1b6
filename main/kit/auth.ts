import type { AcpProfile } from './profiles/profile.ts'
import type { AuthMethodInfo, AuthStatus } from './types/agent.ts'
import { defined, type Json, object, objects, oneOf, string, strings } from './wire/json.ts'

const variablesIn = (env: unknown): Record<string, string> =>
  Object.fromEntries(
    Object.entries(object(env)).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  )

/** ACP's terminal method adds to the agent's own command line. Two older forms of it live in `_meta`. */
function terminalOf(method: Json, profile: AcpProfile): AuthMethodInfo['terminal'] {
  const meta = object(method._meta)
  const { command, args, env } = object(meta['terminal-auth'])
  if (method.type === 'terminal') {
    return { command: profile.command, args: [...profile.args, ...strings(method.args)], env: variablesIn(method.env) }
  }
  if (typeof command === 'string') {
    // A bare name means the agent's own program, which need not be on the PATH.
    return {
      command: /[/\\]/.test(command) || !profile.command.endsWith(command) ? command : profile.command,
      args: strings(args),
      env: variablesIn(env),
    }
  }
  if (meta.type !== 'terminal') return undefined
  // In this form the arguments stand in for the flag that starts ACP.
  const interactive = profile.args.filter((arg) => arg !== '--acp')
  return { command: profile.command, args: [...interactive, ...strings(meta.args)], env: {} }
}

export function authMethodsOf(methods: unknown, profile: AcpProfile): AuthMethodInfo[] {
  return objects(methods).flatMap((method) => {
    const { id, name, description } = method
    if (typeof id !== 'string') return []
    return [
      defined({
        id,
        name: string(name) ?? id,
        description: string(description),
        terminal: terminalOf(method, profile),
      }),
    ]
  })
}

export function authStatusOf({ state, accounts }: Json): AuthStatus {
  const account = objects(accounts).find(({ active }) => active !== false)
  return defined({
    state: oneOf(['authenticated', 'unauthenticated', 'not_required'], state) ?? 'unknown',
    account: string(account?.label),
  })
}
