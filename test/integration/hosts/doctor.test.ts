import { chmodSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Weft } from '../../support/weft.ts'

test('weft doctor names what is wrong with a machine, in a report that is safe to paste', async () => {
  await using weft = new Weft()
  const problems = async (env = {}) => {
    const rows = JSON.parse((await weft.cli(['doctor', '--json'], { env })).stdout)
    return Object.fromEntries(rows.filter(({ ok }: any) => !ok).map(({ name, problem }: any) => [name, problem]))
  }
  expect(await problems()).toEqual({})

  const [programs, data] = [join(weft.home, 'bin'), join(weft.home, 'data')]
  for (const folder of [programs, data]) mkdirSync(folder)
  chmodSync(data, 0o777)
  writeFileSync(join(programs, 'git'), '#!/bin/sh\necho git version 2.9.5\n', { mode: 0o755 })
  writeFileSync(join(programs, 'bash'), '#!/bin/sh\nexit 1\n', { mode: 0o755 })
  const settings = {
    agents: { mine: { command: 'my-agent --token made-up-token' } },
    models: { big: { provider: 'anthropic', model: 'any' } },
  }
  writeFileSync(join(data, 'settings.json'), JSON.stringify(settings))
  const env = { PATH: `${programs}:${weft.env.PATH}`, SHELL: join(programs, 'bash'), WEFT_HOME: data }
  expect(await problems(env)).toEqual({
    git: 'This is git 2.9, and tasks need 2.39 or newer.',
    shell: expect.stringContaining('did not tell its environment'),
    agents: 'mine: missing.',
    models: 'The model "big" has no key.',
    data: 'Other users can change ~/data.',
  })
  const { status, stdout } = await weft.cli(['doctor'], { env })
  expect(status).toBe(1)
  expect(stdout).not.toMatch(new RegExp(`${weft.home}|made-up-token`))
})
