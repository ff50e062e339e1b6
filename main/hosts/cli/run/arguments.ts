import { text } from 'node:stream/consumers'
import { Effect, Schema } from 'effect'
import { Preset } from '../../../../common/rules.ts'
import { parseArguments, UsageError } from '../command.ts'

const wrong = (message: string): UsageError => new UsageError({ message })

/** A prompt may start with a dash, as a list does. No option has a space in its name. */
function withPromptLast(args: readonly string[]): readonly string[] {
  const prose = args.find((word) => /^-[^=]*\s/.test(word))
  return prose === undefined || args.includes('--') ? args : [...args.filter((word) => word !== prose), '--', prose]
}

export const readRunArguments = Effect.fnUntraced(function* (args: readonly string[]) {
  const { values, positionals } = yield* parseArguments(withPromptLast(args), {
    agent: { type: 'string', multiple: true, default: [] },
    session: { type: 'string' },
    cwd: { type: 'string' },
    preset: { type: 'string' },
    worktree: { type: 'boolean', default: false },
    check: { type: 'string' },
    land: { type: 'boolean', default: false },
    json: { type: 'boolean', default: false },
  })
  const { agent: agents, session, cwd, preset, worktree, check, land, json } = values
  if (session === undefined && agents.length === 0)
    return yield* wrong('Name an agent with --agent, or a stored session with --session.')
  if (session !== undefined && (agents.length > 0 || cwd !== undefined || worktree)) {
    return yield* wrong(
      'A stored session keeps its agent and folder, so --session takes no --agent, --cwd or --worktree.',
    )
  }
  if (land && !worktree && session === undefined) return yield* wrong('--land needs --worktree.')
  if (check?.trim() === '') return yield* wrong('--check needs a command.')
  if (check !== undefined && agents.length > 1 && !worktree)
    return yield* wrong('With several agents, --check needs --worktree.')
  if (preset !== undefined && !Schema.is(Preset)(preset))
    return yield* wrong(`--preset is one of ${Preset.literals.join(', ')}, not "${preset}".`)

  const typed = positionals.join(' ')
  const prompt = typed === '-' ? yield* Effect.promise(() => text(process.stdin)) : typed
  if (!prompt.trim()) return yield* wrong('The prompt is missing.')
  return { agents, session, cwd: cwd ?? '.', preset, worktree, check, land, json, prompt }
})
