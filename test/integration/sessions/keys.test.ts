import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { Repository } from '../../support/repository.ts'
import { script } from '../../support/scripted-agent.ts'
import { withAgent } from './setup.ts'

const KEY = 'sk-made-up-4f9c2e7a1b'

test('a key is blanked in rows and results but not in what an approval will write, and a placeholder never is', async () => {
  await using weft = withAgent()
  Repository.create(weft.project, { 'a.txt': 'a\n' })
  Object.assign(weft.env, { MY_API_KEY: KEY, LOCAL_API_KEY: 'lm-studio', OTHER_API_KEY: 'my-local-box' })
  const model = { provider: 'openai-compatible', baseUrl: 'http://127.0.0.1:9/v1', model: 'm' }
  weft.writeSettings({ ...weft.settings, models: { 'my-local-box': model } })
  const client = await Client.start(weft)
  const session = await client.session('mine', weft.project, 'ask')
  const words = `lm-studio my-local-box ${KEY}`
  const blanked = 'lm-studio my-local-box [hidden]'

  await session.send(`${words}\n${script({ write: 'config.txt', content: words })}`)
  const queued = await session.send(`Then ${words}`)
  expect((await session.until('waiting')).title).toContain(blanked)
  expect(await session.queue()).toEqual([`Then ${blanked} (queued)`])
  for (const file of readdirSync(weft.data).filter((name) => name.startsWith('history.db')))
    expect(readFileSync(join(weft.data, file), 'latin1')).not.toContain(KEY)

  const request = await session.answer({ allow: true })
  expect(request.detail.diffs[0].newText).toBe(words)
  await session.result(queued)
  expect(weft.prompts().at(-1)).toEqual([`Then ${words}`])
  expect(await session.call('workspace.commitPatch', { path: 'config.txt' })).toContain(`+${blanked}`)
})

test('the command line blanks a key in results, JSON and errors, also where JSON escapes it', async () => {
  await using weft = withAgent()
  const quoted = 'made-up"pass\\word-1'
  Object.assign(weft.env, { MY_API_KEY: KEY, DB_SECRET: quoted })
  const [text, json, error] = await Promise.all([
    weft.cli(['policy', 'check', '--command', `deploy ${KEY}`]),
    weft.cli(['policy', 'check', '--json', '--command', `deploy ${KEY}`]),
    weft.cli(['blame', JSON.stringify(quoted)]),
  ])
  expect(text.stdout).toContain('deploy [hidden]')
  expect(JSON.parse(json.stdout).reason).toContain('deploy [hidden]')
  expect(error.stderr).toContain('"[hidden]"')
})
