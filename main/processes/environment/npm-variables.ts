import { delimiter, dirname, join } from 'node:path'
import { Record } from 'effect'
import { foldersUpFrom } from '../../paths.ts'
import type { Variables } from '../plan.ts'

const SET_BY_NPM = /^(npm_.*|INIT_CWD|NODE|COLOR)$/

export const startedByNpm = (variables: Variables): boolean =>
  ['npm_execpath', 'npm_lifecycle_event', 'npm_command'].some((name) => name in variables)

/**
 * Undoes what `npm start` or `npx` did to the environment. Otherwise the settings of Weft's package would hold for every
 * npm that an agent runs, and Weft's own `node` and `tsc` would lead its PATH.
 */
export function withoutNpm(variables: Variables): Variables {
  if (!startedByNpm(variables)) return variables
  const start = variables.npm_package_json ? dirname(variables.npm_package_json) : process.cwd()
  const added = foldersUpFrom(start).map((folder) => join(folder, 'node_modules', '.bin'))
  const isUsers = (folder: string): boolean => !added.includes(folder) && !folder.endsWith('node-gyp-bin')
  return Record.map(
    Record.filter(variables, (_, name) => !SET_BY_NPM.test(name)),
    (value, name) => (/^path$/i.test(name) ? value.split(delimiter).filter(isUsers).join(delimiter) : value),
  )
}
