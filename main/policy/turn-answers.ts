import { Deferred } from 'effect'
import type { ToolRequest, Verdict } from '../../common/approvals.ts'
import type { Decision } from './approvals.ts'
import type { SessionCall } from './cards.ts'
import { leaves, type Reduced } from './engine/actions.ts'

const hostsOf = ({ actions }: Reduced): string[] =>
  actions.flatMap((action) =>
    action.type === 'fetch' ? [action.host] : action.type === 'run' ? (action.hosts ?? []) : [],
  )

/** An answer about a host holds for the rest of the turn, unless the rules now say otherwise. */
const stillHolds = ({ allowed, by, denied }: Decision, { effect }: Verdict): boolean =>
  effect === 'ask' ? by === 'user' || !(allowed || denied) : effect === 'allow' ? allowed : Boolean(denied)

/** What has been decided in a session's current turn, so that one thing is not asked or logged twice. */
export class TurnAnswers {
  readonly ended = Deferred.makeUnsafe<void>()
  readonly #hosts = new Map<string, Decision>()
  /** The command of the latest request, if the user allowed it. */
  #command: string | undefined

  /** The latest decision on the host of a connection. A program connects many times to do one thing. */
  forConnection(connection: Reduced, now: Verdict): Decision | undefined {
    const earlier = this.#hosts.get(hostsOf(connection)[0] ?? '')
    return earlier && stillHolds(earlier, now) ? earlier : undefined
  }

  /** Whether this is the command that the user has just allowed, and that the agent now wants to run outside. */
  allowedInside({ detail }: ToolRequest): boolean {
    return this.#command !== undefined && this.#command === detail.command?.trim()
  }

  noteConnection(connection: Reduced, decision: Decision): void {
    for (const host of hostsOf(connection)) this.#hosts.set(host, decision)
  }

  noteCall({ detail, session }: SessionCall, reduced: Reduced, decision: Decision): void {
    const approved = decision.allowed && decision.by === 'user'
    this.#command =
      approved && !leaves(reduced) && (detail.cwd ?? session.cwd) === session.cwd ? detail.command?.trim() : undefined
    if (approved) this.noteConnection(reduced, decision)
  }
}
