import { homedir } from 'node:os'
import { sep } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { AgentPart, Refusal } from '../../common/transcript/index.ts'
import { SessionStore } from '../history/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import type { Recorder } from './recorder.ts'

export interface RefusalWatch {
  watch(parts: readonly AgentPart[]): Effect.Effect<void, WeftError>
  endTurn(): void
}

function titleOf(refusal: Refusal, cwd: string): string {
  if (refusal.type === 'host') return `The sandbox refused a connection to ${refusal.host}`
  const below = (folder: string): string | undefined =>
    refusal.path.startsWith(folder + sep) ? refusal.path.slice(folder.length + 1) : undefined
  const path = below(cwd) ?? below(homedir())?.replace(/^/, '~/') ?? refusal.path
  return refusal.type === 'read' ? `The sandbox hides ${path}` : `The sandbox refused a change to ${path}`
}

/** To a program, the sandbox's refusal is an ordinary error. This says what it was, once in a turn. */
export const watchRefusals = Effect.fnUntraced(function* (sessionId: string, recorder: Recorder) {
  const sandbox = yield* Sandbox
  const store = yield* SessionStore
  const commands = new Set<string>()
  const outputs = new Map<string, string>()
  const told = new Set<string>()

  const examine = Effect.fnUntraced(function* (output: string) {
    const session = yield* store.get(sessionId)
    const refusal = yield* sandbox.refusalIn(session, output)
    const title = refusal && titleOf(refusal, session.cwd)
    if (!title || told.has(title)) return
    told.add(title)
    const description = refusal?.type === 'read' ? 'If you allow it, the agent and its model can read it.' : undefined
    recorder.add([{ type: 'update', update: { kind: 'notice', severity: 'warning', title, description, refusal } }])
  })

  /** Gives the output of a call that this part ends. A command counts even if it succeeded, as a pipe hides a failure. */
  function follow(part: AgentPart): string | undefined {
    if (part.type === 'tool-input-available' && part.detail.kind === 'execute') commands.add(part.toolCallId)
    if (part.type === 'tool-output-partial') outputs.set(part.toolCallId, part.output)
    if (part.type !== 'tool-output-available' && part.type !== 'tool-output-error') return undefined
    const output = part.output ?? outputs.get(part.toolCallId)
    const isCommand = commands.delete(part.toolCallId)
    outputs.delete(part.toolCallId)
    return part.type === 'tool-output-error' ? (output ?? part.errorText) : isCommand ? output : undefined
  }

  const refusals: RefusalWatch = {
    watch: (parts) =>
      Effect.forEach(
        parts.flatMap((part) => follow(part) || []),
        examine,
        { discard: true },
      ),
    endTurn: () => told.clear(),
  }
  return refusals
})
