import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Repository } from '../support/repository.ts'
import { ROOT } from '../support/weft.ts'

const REFUSED = {
  'main/history/a.ts': '../sessions/index.ts',
  'main/history/transfer/a.ts': '../../agents/index.ts',
  'main/policy/a.ts': '../services.ts',
  'main/kit/a.ts': '../settings/index.ts',
  'main/unplaced/a.ts': '../storage/database.ts',
  'main/workspace/git/a.ts': 'node:child_process',
  'main/agents/a.ts': 'cross-spawn',
  'agents/tools/a.ts': 'node:child_process',
}
const ALLOWED = {
  'main/sessions/a.ts': '../history/index.ts',
  'main/history/journal/a.ts': '../sessions/session-rows.ts',
  'main/processes/a.ts': 'node:child_process',
  'main/hosts/cli/a.ts': 'node:child_process',
}

test("the lint refuses a wrong-way import between main's folders, and a process started outside its owner", () => {
  const folder = mkdtempSync(join(tmpdir(), 'weft-lint-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const imports = Object.entries({ ...REFUSED, ...ALLOWED })
  new Repository(folder).write(Object.fromEntries(imports.map(([file, from]) => [file, `export * from '${from}'\n`])))
  for (const file of ['oxlint.config.ts', 'package.json']) copyFileSync(join(ROOT, file), join(folder, file))
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'))

  const oxlint = join(ROOT, 'node_modules/oxlint/bin/oxlint')
  const { stdout } = spawnSync(process.execPath, [oxlint, '--format=json', 'main', 'agents'], { cwd: folder })
  const refused = JSON.parse(stdout.toString())
    .diagnostics.filter(({ code }: any) => code.includes('no-restricted-imports'))
    .map(({ filename }: any) => filename)
  expect(refused.toSorted()).toEqual(Object.keys(REFUSED).toSorted())
})
