import { isWithin } from '../../paths.ts'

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
  /** For a file in a `scratch` folder: git can lock and replace it there. Until then it shows what is outside. */
  readonly lockable?: boolean
}

/** A network that holds only what its processes start, and a proxy as the one way out. */
export interface PrivateNetwork {
  readonly proxyPort: number
  /** On Linux, a process in the namespaces to join. */
  readonly holder?: number
}

/** The limits that the operating system puts on a process and all that it starts. */
export interface Boundary {
  /** What holds where no grant does. */
  readonly otherwise: 'read' | 'write'
  /** The grant with the longest path decides. */
  readonly grants: readonly Grant[]
  /** Without one, the network and other programs' sockets are open. */
  readonly network?: PrivateNetwork
  /** The process starts sandboxes of its own, which Linux refuses to root. */
  readonly nests?: boolean
  /** Added to the environment, to point programs at what they can use. */
  readonly env: Readonly<Record<string, string>>
}

/** Outer paths first. Of two grants for one path, the later stays later, and so decides. */
export const outerFirst = (grants: readonly Grant[]): Grant[] =>
  grants.toSorted((a, b) => a.path.length - b.path.length)

export const grantFor = (path: string, grants: readonly Grant[]): Grant | undefined =>
  outerFirst(grants.filter((grant) => isWithin(grant.path, path))).at(-1)

export const accessTo = (path: string, { grants, otherwise }: Boundary): Access =>
  grantFor(path, grants)?.access ?? otherwise
