import { Context, Effect, Layer, type Scope } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { Reach, Refusal, SandboxProblem } from '../../common/sandbox.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { Boundary } from '../processes/sandbox/index.ts'

/** What Weft itself runs in a session's folder. */
export type Errand = 'check' | 'set-up' | 'hook' | 'direnv'

/** The boundary of one errand. It is good until its scope closes. */
export interface ErrandBoundary {
  /** None when the session is unconfined. */
  readonly boundary?: Boundary
  /** Blanks the values of the secret files that the errand could read. */
  blank(output: string): string
  /** What the sandbox refused, judging by the output of a failure. */
  refusalIn(output: string): Refusal | undefined
}

const NONE: SandboxProblem = { problem: 'This system has no sandbox.' }

/** Turns the policy's rules into boundaries that the operating system enforces. */
export class Sandbox extends Context.Service<
  Sandbox,
  {
    /** Nothing, when the sandbox has been tried and works. */
    readonly problem: Effect.Effect<SandboxProblem | undefined>
    reach(session: SessionRecord): Effect.Effect<Reach, WeftError>
    /** The session's boundary. A check or set-up can also read the project's `copy` files and registry credentials. */
    forErrand(errand: Errand, session: SessionRecord): Effect.Effect<ErrandBoundary, WeftError, Scope.Scope>
    /** For `run_outside_sandbox`: only denied paths are hidden. */
    outside(session: SessionRecord): Effect.Effect<Boundary | undefined, WeftError, Scope.Scope>
    /** What the sandbox refused, judging by the output of one of the session's calls. */
    refusalIn(session: SessionRecord, output: string): Effect.Effect<Refusal | undefined>
  }
>()('weft/Sandbox') {
  static readonly layer = Layer.succeed(Sandbox, {
    problem: Effect.succeed(NONE),
    reach: () => Effect.succeed({ level: 'unconfined', ...NONE }),
    forErrand: () => Effect.succeed({ blank: (output: string) => output, refusalIn: () => undefined }),
    outside: () => Effect.undefined,
    refusalIn: () => Effect.undefined,
  })
}
