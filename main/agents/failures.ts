import { WeftError } from '../../common/errors.ts'
import type { ConnectError, LoadSessionError, ProcessReport, PromptError } from '../kit/index.ts'
import type { AgentDefinition } from './catalogue.ts'

export type KitError = ConnectError | LoadSessionError | PromptError

const CHECK_COMMAND = 'Check its command and arguments in Settings > Agents.'

export function missingProgram({ id, name, profile, configured }: AgentDefinition): WeftError {
  const command = configured.command ?? profile.command
  let advice = CHECK_COMMAND
  if (!configured.command) {
    advice = profile.npm
      ? `Install it in Settings > Agents, or with "weft agents install ${id}".`
      : 'Install it, or give its path in Settings > Agents.'
  } else if (/ -|^[^/\\]+ /.test(command)) advice = 'Put only the program in "command", and the rest in "args".'
  return new WeftError({
    message: `${name} cannot start: the program "${command}" was not found, or is not executable. ${advice}`,
    fix: 'agents',
  })
}

export const incompleteEntry = ({ id }: AgentDefinition): WeftError =>
  new WeftError({ message: `The agent "${id}" needs a "command" or a "systemPrompt" in the settings.`, fix: 'agents' })

export const loginAdvice = ({ id, profile }: AgentDefinition): string =>
  `Log in from Settings > Agents, or with "weft agents login ${id}". ${profile.login?.hint ?? ''}`.trim()

export const describeExit = ({ exitCode, signal }: ProcessReport): string | undefined =>
  signal ? `Ended by ${signal}` : exitCode === undefined ? undefined : `Exit status ${exitCode}`

const report = (error: ProcessReport): string | undefined =>
  [describeExit(error), error.stderr].filter(Boolean).join('\n') || undefined

/** Adds to the kit's own account of a failure what the app's user can do about it. */
export function explainFailure(agent: AgentDefinition, error: KitError | WeftError): WeftError {
  const { message } = error
  switch (error._tag) {
    case 'WeftError':
      return error
    case 'AgentUnavailable':
      return new WeftError({ message, fix: 'agents' })
    case 'HandshakeFailed':
      return new WeftError({ message, detail: report(error), fix: 'agents' })
    case 'ConnectionClosed':
      return new WeftError({ message: `${message} The next message starts it again.`, detail: report(error) })
    case 'AuthRequired':
      return new WeftError({
        message: `${message.replace(/(?<![.!?])$/, '.')} ${loginAdvice(agent)}`,
        fix: 'agents',
        kind: 'login',
      })
    case 'AcpRequestFailed':
      return new WeftError({ message, fix: error.fix, kind: error.kind, resetsAt: error.resetsAt })
    case 'AcpTimeout':
      return new WeftError({ message: `${message} Try again. The inspector shows what it has logged.` })
    case 'CancelUnsettled':
      return new WeftError({
        message: `${agent.name} did not confirm that it stopped, and may still be running. Weft refuses its requests for this turn, and restarts it once its other sessions are idle.`,
      })
    default:
      return new WeftError({ message })
  }
}
