import { mkdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { Context, Effect, Layer } from 'effect'
import envPaths from 'env-paths'
import { messageOf, WeftError } from '../../common/errors.ts'

export const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, () => homedir())

export const dataFolderPath = (): string =>
  resolve(expandHome(process.env.WEFT_HOME || envPaths('weft', { suffix: '' }).data))

/** The folder that holds everything Weft stores. Only its owner can enter it. */
export class DataFolder extends Context.Service<
  DataFolder,
  { readonly root: string; path(...names: string[]): string }
>()('weft/DataFolder') {
  static readonly layer = (folder: string): Layer.Layer<DataFolder, WeftError> =>
    Layer.effect(
      DataFolder,
      Effect.try({
        try: () => {
          mkdirSync(folder, { recursive: true, mode: 0o700 })
          const root = realpathSync(folder)
          return { root, path: (...names) => join(root, ...names) }
        },
        catch: (error) => new WeftError({ message: `The data folder ${folder} cannot be used: ${messageOf(error)}` }),
      }),
    )
}
