import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { scratch } from './setup.ts'

test("the manual's example runs against the built library, and continues its session the second time", () => {
  const dir = scratch()
  const example = /```ts\n([^]*?)```/.exec(readFileSync('docs/kit.md', 'utf8'))![1]!
  const { command, args } = scriptedAgent({ store: join(dir, 'store') })
  writeFileSync(join(dir, 'claude-agent-acp'), `#!/bin/sh\nexec '${[command, ...args].join("' '")}'\n`, { mode: 0o755 })
  // With `-e` there is no script name, so a word stands in for it.
  const run = (prompt: string) =>
    execFileSync(process.execPath, ['--input-type=module-typescript', '-e', example, 'ask.ts', dir, prompt], {
      env: { PATH: dir },
      encoding: 'utf8',
    })

  const first = script({ say: 'Hello' }, { write: 'a.txt', content: 'a' }, { run: 'echo > b.txt' })
  expect(run(first)).toBe('Hello\n[write_file]\n\n[bash]\n')
  expect([existsSync(join(dir, 'a.txt')), existsSync(join(dir, 'b.txt'))]).toEqual([true, false])
  expect(JSON.parse(run(script({ report: 'context' })))).toEqual([first])
})
