import { copyFileSync, existsSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import type { SandboxNeeds } from '../kit/index.ts'
import type { Grant } from '../processes/sandbox/index.ts'
import { madeFolder } from './run-folder.ts'
import { realPath } from './site.ts'

interface Folders {
  /** Lasts from one start of the agent to the next. */
  readonly lasting: string
  /** New for this start. */
  readonly copies: string
}

/** The paths in which a secret file is the agent's own login. */
export const loginsOf = ({ folders, shared, logins = [] }: SandboxNeeds): string[] =>
  [...folders, ...shared, ...logins].flatMap((path) => (path ? [realPath(resolve(path))] : []))

/** What an agent can write of its own files. Its settings are not among them. */
export function stateGrants({ folders, shared, separate = [], copied = [] }: SandboxNeeds, to: Folders): Grant[] {
  const real = (path: string): string => realPath(resolve(path.endsWith(sep) ? madeFolder(path) : path))
  const scratch = folders.map((path): Grant => ({ path: realPath(madeFolder(path)), access: 'scratch' }))
  const write = (path: string, standIn?: string): Grant => ({ path: real(path), access: 'write', standIn })
  const copy = (path: string): Grant => {
    const standIn = join(to.copies, basename(path))
    copyFileSync(path, standIn)
    return write(path, standIn)
  }
  // Seatbelt cannot show one folder in place of another, and the agent does not run without these.
  const apart = (path: string): string | undefined =>
    process.platform === 'linux' ? madeFolder(join(to.lasting, basename(dirname(path)), basename(path))) : undefined
  return [
    ...scratch,
    ...shared.filter((path) => path.endsWith(sep) || existsSync(path)).map((path) => write(path)),
    ...separate.map((path) => write(path, apart(path))),
    ...copied.filter((path) => existsSync(path)).map(copy),
  ]
}
