import { createHash } from 'node:crypto'
import { mkdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { Context, Effect, Layer } from 'effect'
import envPaths from 'env-paths'
import { messageOf, WeftError } from '../../common/errors.ts'
import { withHome } from '../paths.ts'

export const expandHome = (path: string): string => withHome(path, homedir())

export const dataFolderPath = (): string =>
  resolve(expandHome(process.env.WEFT_HOME || envPaths('weft', { suffix: '' }).data))

/** Many native builds break on a path with a space, and on macOS the data folder has one. */
export const worktreesOf = (root: string): string =>
  /\s/.test(root) && !/\s/.test(homedir())
    ? join(homedir(), '.weft', createHash('sha256').update(root).digest('hex').slice(0, 6))
    : join(root, 'worktrees')

/** The folder that holds everything Weft stores. Only its owner can enter it. */
export class DataFolder extends Context.Service<
  DataFolder,
  { readonly root: string; readonly worktrees: string; path(...names: string[]): string }
>()('weft/DataFolder') {
  static readonly layer = (folder: string): Layer.Layer<DataFolder, WeftError> =>
    Layer.effect(
      DataFolder,
      Effect.try({
        try: () => {
          mkdirSync(folder, { recursive: true, mode: 0o700 })
          // On macOS the sandbox needs the name in the disk's own case. On Windows that call turns a drive into its share.
          const root = process.platform === 'darwin' ? realpathSync.native(folder) : realpathSync(folder)
          return { root, worktrees: worktreesOf(root), path: (...names) => join(root, ...names) }
        },
        catch: (error) => new WeftError({ message: `The data folder ${folder} cannot be used: ${messageOf(error)}` }),
      }),
    )
}
