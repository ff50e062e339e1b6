import { expect, test } from 'vitest'
import { after, sandboxLab } from '../../support/sandbox-lab.ts'

const grep = (path?: string) => ({ calls: [{ name: 'grep', args: { pattern: 'quokka|walrus', path } }] })

test("Coder's search skips what the rules hide at that moment, in the original project too, and it hears a rule", async () => {
  await using lab = await sandboxLab({ 'drafts/plan.txt': 'quokka-5555\n', 'notes.txt': 'walrus\n' })
  const denyDrafts = () => lab.configure({ rules: [{ effect: 'deny', path: 'drafts' }] })
  const { results } = await lab.turn(
    ['--agent', 'coder', '--worktree', '--preset', 'full'],
    ['true', after(denyDrafts, grep()), grep(lab.weft.project), 'cat secrets/db.txt'],
  )
  expect(results.slice(1)).toEqual([
    expect.stringContaining('walrus'),
    expect.stringContaining('walrus'),
    expect.stringContaining('The rule `secrets/**` denies'),
  ])
  expect(results.at(-1)).not.toContain('The user rejected')
  expect(lab.leaks()).toEqual([])
})

test('under auto, temp files, new secret files and reading the system need no approval', async ({ skip }) => {
  skip(process.platform !== 'linux', 'Only there does the sandbox have a /tmp of its own.')
  await using lab = await sandboxLab({ '.npmrc': 'save-exact=true\n' })
  const { results } = await lab.turn(
    ['--agent', 'coder', '--worktree'],
    [
      'mkdir -p /tmp/work && echo 41 | tee /tmp/work/a > /tmp/b && cat /tmp/work/a /tmp/b | wc -l',
      'echo PORT=3 > .env.local && source .env.local && echo "port $PORT"',
      'cat .npmrc && grep -r total .',
      { tool: 'read', path: '/etc/hosts' },
    ],
  )
  expect(results).toEqual(
    [/2/, /port 3/, /save-exact[^]*price/, /localhost/].map((text) => expect.stringMatching(text)),
  )
  expect(await lab.approvals()).toEqual([])
})
