/**
 * What a process may do with a path and all below it.
 * - `hidden`: nothing.
 * - `read` and `write`: as the names say.
 * - `scratch`: it may read what is there. New entries last as long as the process, and nobody else sees them.
 */
export type Access = 'hidden' | 'read' | 'write' | 'scratch'

export interface Grant {
  /** Absolute, with links resolved. */
  readonly path: string
  readonly access: Access
  /** A file or folder to show in its place, where the system can do that. */
  readonly standIn?: string
}

/** A network that holds only what its processes start, and a proxy as the one way out. */
export interface PrivateNetwork {
  readonly proxyPort: number
  /** On Linux, a process in the namespaces to join. */
  readonly holder?: number
}

/** The limits that the operating system puts on a process and all that it starts. Equal boundaries confine alike. */
export interface Boundary {
  /** What holds where no grant does. */
  readonly otherwise: 'read' | 'write'
  /** The grant with the longest path decides. */
  readonly grants: readonly Grant[]
  /** Without one, the network and other programs' sockets are open. */
  readonly network?: PrivateNetwork
  /** Added to the environment, to point programs at what they can use. */
  readonly env: Readonly<Record<string, string>>
}
