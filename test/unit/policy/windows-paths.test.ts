import { expect, it, vi } from 'vitest'
import type { ToolRequest } from '../../../common/approvals.ts'
import type { Rule } from '../../../common/rules.ts'
import { onWindowsPath } from '../../../common/windows-path.ts'
import { toolPatterns } from '../../../main/kit/profiles/rules/tool-patterns.ts'
import { assess, requestFor } from '../../../main/policy/assess.ts'
import { Disk } from '../../../main/policy/files/disk.ts'
import { placeOf } from '../../../main/policy/files/place.ts'
import { restrictionsOf } from '../../../main/policy/restrictions.ts'

// None of these paths exists, so the policy can be given the path rules of Windows on any system.
vi.hoisted(() => Object.defineProperty(process, 'platform', { value: 'win32' }))
vi.mock('node:path', async (original) => (await original<typeof import('node:path')>()).win32)
vi.mock('node:os', async (original) => ({ ...(await original<object>()), homedir: () => 'C:\\People\\me' }))

const [project, dataFolder] = ['C:\\work\\shop', 'C:\\People\\me\\weft']
const session = { cwd: project, project, agent: 'coder', preset: 'full' } as const
const effect = (request: ToolRequest, path: string) =>
  assess(request, {
    state: { settings: { policy: { rules: [{ effect: 'deny', path }] } }, policyUnknown: false },
    dataFolder,
    session,
  }).verdict.effect
const command = (text: string) => requestFor({ type: 'command', text })

it.each(['secrets/**', 'secrets\\**', 'secrets\\*.txt', 'C:/work/shop/secrets', 'c:\\work\\shop\\secrets\\**'])(
  'denying %s holds however the file is spelt',
  (path) => {
    const requests = [
      requestFor({ type: 'read', text: 'C:\\Work\\shop\\secrets\\db.txt' }),
      ...['secrets/db.txt', "'secrets\\db.txt'", 'C:/work/shop/secrets/db.txt', '/c/work/shop/secrets/db.txt'].map(
        (file) => command(`cat ${file}`),
      ),
    ]
    expect(requests.map((request) => effect(request, path))).toEqual(requests.map(() => 'deny'))
    expect(effect(command('cat /c/work/shop/notes.txt > /dev/null'), path)).toBe('allow')
  },
)

it('rules reach Claude from the root of their drive, and the search tools with forward slashes', () => {
  const given: Rule[] = ['D:\\vault\\**', 'C:/keys/**', '~\\notes\\**'].map((path) => ({ effect: 'deny', path }))
  const { rules, hiddenPaths } = restrictionsOf(given, 'claude', placeOf(session, dataFolder, new Disk()))
  const { deny, ask } = toolPatterns(rules).permissions
  expect(deny).toEqual(['Read(//d/vault/**)', 'Read(//c/keys/**)', 'Read(~/notes/**)'])
  expect(ask).toContain('Read(//c/People/me/weft/secrets.json)')
  expect(hiddenPaths.slice(0, 3)).toEqual(['D:/vault/**', 'C:/keys/**', 'C:/People/me/notes/**'])
})

it('a program is found on the PATH, and never in the working folder', () => {
  const env = { Path: '.;;bin;C:\\Windows\\;"C:\\Program Files\\Git\\cmd"' }
  expect(onWindowsPath('git', env, (path) => !path.startsWith('C:\\Windows'))).toBe(
    'C:\\Program Files\\Git\\cmd\\git.exe',
  )
  expect(onWindowsPath('npx', env, (path) => path.endsWith('.cmd'))).toBe('C:\\Windows\\npx.cmd')
  expect(onWindowsPath('git', env, () => false)).toBe('C:\\Windows\\git.exe')
})
