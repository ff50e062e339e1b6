import * as z from 'zod'
import { absolutePath, defineTool, shownPath } from './define.ts'
import { cut } from './limits.ts'
import { readGit } from './repository.ts'

const MAX_FILES = 500

const DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--no-renames', '--relative', '--submodule=short']

export const gitDiff = defineTool({
  name: 'git_diff',
  description:
    'Shows the uncommitted changes, or all changes since this branch left another, and lists the untracked files.',
  input: z.object({
    base: z.string().optional().describe('A branch or commit, such as main or HEAD~1. HEAD unless given.'),
    path: z.string().optional().describe('Only this file or folder.'),
  }),
  describe: ({ base, path }, { cwd }) => ({
    kind: 'search',
    title: `Changes since ${base ?? 'the last commit'}`,
    locations: [{ path: absolutePath(cwd, path) }],
  }),
  async run({ base = 'HEAD', path }, place, { cancelSignal }) {
    const { cwd, isHidden } = place
    const git = (...args: string[]): Promise<string> => readGit(['--literal-pathspecs', ...args], place, cancelSignal)
    const scope = shownPath(cwd, absolutePath(cwd, path))
    const names = async (...args: string[]): Promise<string[]> =>
      (await git(...args, '-z', '--', scope))
        .split('\0')
        .filter((name) => name && !isHidden(absolutePath(cwd, `./${name}`)))

    const commit = (await git('merge-base', '--end-of-options', base, 'HEAD')).trim()
    const [changed, untracked] = await Promise.all([
      names(...DIFF, '--name-only', commit),
      names('ls-files', '--others', '--exclude-standard'),
    ])
    const diff =
      changed.length > 0 ? await git(...DIFF, '--stat', '--patch', commit, '--', ...changed.slice(0, MAX_FILES)) : ''
    const sections = [
      changed.length > MAX_FILES && `[Cut at ${MAX_FILES} of ${changed.length} files. Give a path.]`,
      untracked.length > 0 && `Untracked files:\n${untracked.join('\n')}\n`,
      diff,
    ]
    return cut(sections.filter(Boolean).join('\n'), 'Ask for one path at a time.') || 'Nothing has changed.'
  },
})
