import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { findBash } from '../../../agents/tools/find-bash.ts'
import { bashCall } from '../../../agents/tools/process-group.ts'

test('as Bash is started on Windows, a line arrives whole, has no input, and gives its errors and status', () => {
  const text = `a\\\\b "c" ${'*'.repeat(40_000)}`
  const line = `cat <<'END'\n${text}\nEND\ncat\necho problem >&2\nexit 3`
  const { words, input } = bashCall(findBash(process.env), line, true)
  const { stdout, status } = spawnSync(words[0]!, words.slice(1), { input, encoding: 'utf8' })
  expect([stdout, status]).toEqual([`${text}\nproblem\n`, 3])
})
