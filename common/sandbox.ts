/** Why there is no sandbox. `fix` is a command for a terminal. */
export interface SandboxProblem {
  readonly problem: string
  readonly fix?: string
}

/** What a session can touch. */
export type Reach =
  | ({ readonly level: 'unconfined' } & SandboxProblem)
  | {
      /** `hides` only hides files. `no-writes` also keeps the disk as it is. `confines` limits writes and the network. */
      readonly level: 'hides' | 'no-writes' | 'confines'
      readonly hidden: readonly string[]
      /** Unless it only hides. */
      readonly writable: readonly string[]
      /** When it confines: the hosts that it reaches without a rule. */
      readonly hosts: readonly string[]
      /** What stays open on this system or for this agent, in sentences. */
      readonly gaps: readonly string[]
    }

export type { Refusal } from './transcript/index.ts'
