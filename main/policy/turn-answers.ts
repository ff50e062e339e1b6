import { Deferred } from 'effect'
import type { ToolRequest } from '../../common/approvals.ts'
import type { Decision } from './approvals.ts'
import { leaves, type Reduced } from './engine/actions.ts'

const hostsOf = ({ actions }: Reduced): string[] =>
  actions.flatMap((action) =>
    action.type === 'fetch' ? [action.host] : action.type === 'run' ? (action.hosts ?? []) : [],
  )

/** What has been decided in a session's current turn, so that one thing is not asked or logged twice. */
export class TurnAnswers {
  readonly ended = Deferred.makeUnsafe<void>()
  readonly #hosts = new Map<string, Decision>()
  /** The command of the latest request, if the user allowed it. */
  #command: string | undefined

  /** The latest decision on the host of a connection. A program connects many times to do one thing. */
  forConnection(connection: Reduced): Decision | undefined {
    return this.#hosts.get(hostsOf(connection)[0] ?? '')
  }

  /** Whether this is the command that the user has just allowed, and that the agent now wants to run outside. */
  allowedInside({ detail }: ToolRequest): boolean {
    return this.#command !== undefined && this.#command === detail.command?.trim()
  }

  noteConnection(connection: Reduced, decision: Decision): void {
    for (const host of hostsOf(connection)) this.#hosts.set(host, decision)
  }

  noteCall({ detail }: ToolRequest, reduced: Reduced, decision: Decision): void {
    const approved = decision.allowed && decision.by === 'user'
    this.#command = approved && !leaves(reduced) ? detail.command?.trim() : undefined
    if (approved) this.noteConnection(reduced, decision)
  }
}
