import { join, relative, sep } from 'node:path'
import { isSecretFile } from '../../../common/secret-files.ts'
import { isWithin } from '../../paths.ts'
import type { FileRef } from '../engine/actions.ts'
import type { Place } from './place.ts'

/** Files that make git, a shell or an agent run commands, or that widen what an agent may do. */
const GRANTS_POWER = new RegExp(
  `/(${[
    String.raw`\.(git|ssh)(/.*)?`,
    String.raw`\.(envrc|mcp\.json|claude\.json)`,
    String.raw`\.(claude|qwen|gemini|cursor)(/(settings[^/]*\.json|trustedFolders\.json|cli[^/]*\.json|(hooks|policies)(/.*)?))?`,
    String.raw`\.codex(/([^/]*\.toml|hooks\.json|rules(/.*)?))?`,
    String.raw`\.(copilot|opencode|config/opencode|github/hooks|github/copilot)(/.*)?`,
    String.raw`opencode\.jsonc?`,
  ].join('|')})$`,
  'i',
)

const HOLDS_SECRETS = /\/\.(ssh|aws|gnupg)$|^\/proc\/[^/]+\/environ$/i

export function guardOf(path: string, { cwd, gitFolders, dataFolder, worktrees, ownFolder }: Place): FileRef['guard'] {
  // A project is not protected for the name of a folder above it.
  const name = (isWithin(cwd, path) ? sep + relative(cwd, path) : path).replaceAll(sep, '/')
  if (isSecretFile(path) || HOLDS_SECRETS.test(name) || path === join(dataFolder, 'secrets.json')) return 'secret'
  const weftsOwn =
    (isWithin(dataFolder, path) || isWithin(worktrees, path)) && !(ownFolder && isWithin(ownFolder, path))
  const grantsPower = GRANTS_POWER.test(name) || GRANTS_POWER.test(`/${path.split(sep).slice(-2).join('/')}`)
  return weftsOwn || grantsPower || gitFolders.some((folder) => isWithin(folder, path)) ? 'power' : undefined
}

/** Whether the repository's git directory or Weft's data folder lies in `folder`. */
export const holdsPower = (folder: string, { gitFolders, dataFolder, worktrees }: Place): boolean =>
  [...gitFolders, dataFolder, worktrees].some((held) => isWithin(folder, held))
