import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, vi } from 'vitest'
import type { ToolRequest } from '../../../common/approvals.ts'
import type { Preset, Rule } from '../../../common/rules.ts'
import { assess, type Circumstances, requestFor } from '../../../main/policy/assess.ts'

/** Makes files under `root`. A content of `-> target` makes a link. */
export function makeFiles(root: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true })
    if (content.startsWith('-> ')) symlinkSync(content.slice(3), join(root, name))
    else writeFileSync(join(root, name), content)
  }
}

export const allow = (...commands: string[]): Rule[] => commands.map((command) => ({ effect: 'allow', command }))
export const deny = (...commands: string[]): Rule[] => commands.map((command) => ({ effect: 'deny', command }))

/** A project with a neighbour, a home and a data folder, for the tests of one file. */
export function scratchProject(files: Record<string, string> = {}) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'weft-policy-')))
  const project = join(root, 'project')
  const dataFolder = join(root, 'data')
  makeFiles(root, { 'other/file': '', 'home/.ssh/id_ed25519': '', 'home/notes.txt': '', 'data/settings.json': '' })
  makeFiles(project, { 'src/main.ts': '', 'docs/a.md': '', 'secrets/db.txt': '', '.git/config': '', ...files })
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, join(root, 'home'))
  afterAll(() => rmSync(root, { recursive: true }))

  const assessment = (
    request: string | ToolRequest,
    rules: readonly Rule[],
    preset?: Preset,
    session: Partial<Circumstances['session']> = {},
  ) =>
    assess(typeof request === 'string' ? requestFor({ type: 'command', text: request }) : request, {
      state: { settings: { policy: { rules } }, policyUnknown: false },
      dataFolder,
      session: { cwd: project, project, agent: 'coder', preset, ...session },
    })
  const effect = (...args: Parameters<typeof assessment>) => assessment(...args).verdict.effect
  return { root, project, dataFolder, assessment, effect }
}

export const read = (text: string) => requestFor({ type: 'read', text })
export const edit = (text: string) => requestFor({ type: 'edit', text })
export const fetching = (text: string) => requestFor({ type: 'fetch', text })
