import { join } from 'node:path'
import { expect, it, vi } from 'vitest'
import { edit, read, scratchProject } from './scratch-project.ts'

// On Linux, the disk is made to find names as those of macOS and Windows do.
const simulated = vi.hoisted(() => {
  if (process.platform !== 'linux') return false
  Object.defineProperty(process, 'platform', { value: 'darwin' })
  return true
})
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>()
  if (!simulated) return fs
  const stored = (path: string) =>
    path.split('/').reduce((folder, name) => {
      const wanted = name === 'ENV~1' ? '.env' : name.toLowerCase()
      const names = fs.statSync(`${folder}/`, { throwIfNoEntry: false }) ? fs.readdirSync(`${folder}/`) : []
      return `${folder}/${names.find((each) => each.toLowerCase() === wanted) ?? name}`
    })
  return {
    ...fs,
    lstatSync: (path: string, options: any) => fs.lstatSync(stored(path), options),
    realpathSync: Object.assign((path: string) => fs.realpathSync(path), { native: stored }),
  }
})

const { root, assessment, effect } = scratchProject({ '.env': 'KEY=1' })

it('the data folder and the project are known in any letter case', () => {
  expect(assessment(edit(join(root, 'DATA/Settings.json')), [], 'full').verdict.reason).toContain('is protected')
  expect(effect(edit(join(root, 'Project/SRC/new.ts')), [], 'edit')).toBe('allow')
  const rules = [{ effect: 'deny', path: 'secrets/**', project: join(root, 'PROJECT') } as const]
  expect(effect(read('Secrets/db.txt'), rules, 'full')).toBe('deny')
})

it.runIf(simulated)('a secret file is known by its short name', () => {
  expect(effect(read('ENV~1'), [], 'full')).toBe('ask')
})
