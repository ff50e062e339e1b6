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

/** What the sandbox kept from a command, as far as its output tells. */
export type Refusal =
  | { readonly type: 'read' | 'write'; readonly path: string }
  /** With its port, unless that is 80 or 443. */
  | { readonly type: 'host'; readonly host: string }
