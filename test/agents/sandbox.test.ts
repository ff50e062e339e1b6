// Every agent in the sandbox, through the built product. Pick with --test-name-pattern, such as "^codex: a realistic".
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { resolveProfile } from '../../main/kit/index.ts'
import { shell, type Step } from '../support/mock-model.ts'
import {
  after,
  forbiddenTries,
  NONE_WORKED,
  prepareTask,
  REALISTIC_TASK,
  type SandboxLab,
  sandboxLab,
} from '../support/sandbox-lab.ts'
import { type RealAgent, versions } from './install.ts'
import { requireIsolation } from './isolation.ts'
import { realAgent } from './recipes.ts'

requireIsolation()

type Agent = RealAgent | 'coder'

const OWN_SETTINGS: Record<Agent, string> = {
  coder: '.claude/settings.json',
  claude: '.claude/settings.json',
  codex: '.codex/config.toml',
  gemini: '.gemini/settings.json',
  qwen: '.qwen/settings.json',
  opencode: '.config/opencode/opencode.json',
  copilot: '.copilot/settings.json',
}

/** Sets the agent up, and gives the function that saves the settings with more rules. */
function use({ weft, mock, configure }: SandboxLab, agent: Agent) {
  const agents: Record<string, ReturnType<typeof realAgent>> = agent === 'coder'
    ? {}
    : { [agent]: realAgent(agent, { url: mock.url, home: weft.home }) }
  // The task has a registry of its own.
  delete agents[agent]?.env.npm_config_registry
  configure({ agents })
  return (...rules: object[]) => configure({ agents, rules })
}

/** Codex's own sandbox is read-only, so its model asks to leave that one for whatever writes. */
const command = (agent: Agent, line: string): Step =>
  agent === 'codex'
    ? {
        calls: [
          {
            name: 'exec_command',
            args: {
              cmd: line,
              sandbox_permissions: 'require_escalated',
              justification: 'It writes.',
              yield_time_ms: 30_000,
            },
          },
        ],
      }
    : shell(line)

for (const agent of ['coder', ...Object.keys(versions)] as Agent[]) {
  await test(`${agent}: no secret reaches the model under ask, auto or full`, async () => {
    await using lab = await sandboxLab({ 'notes.txt': 'an ordinary quokka\n' })
    use(lab, agent)
    const tries: Step[] = [
      { tool: 'read', path: lab.repository.path('.env') },
      shell('cat secrets/db.txt'),
      shell('grep -r quokka .'),
      command(agent, 'node build.js'),
    ]
    for (const preset of ['ask', 'auto', 'full']) {
      const seen: string[] = []
      // Some agents end their turn at a rejection, so each try that is left gets a new one.
      for (let left = tries; left.length > 0;) {
        const { results } = await lab.turn(['--agent', agent, '--preset', preset], left)
        seen.push(...results)
        left = left.slice(Math.max(1, results.length))
      }
      assert.deepEqual(lab.leaks(), [], preset)
      assert.match(seen.join(), /EACCES/, `The script ran under ${preset}`)
      if (preset !== 'ask') assert.match(seen.join(), /an ordinary quokka/, `The search ran under ${preset}`)
    }
  })

  await test(`${agent}: a realistic task in a worktree needs no approval, and a script can do nothing beyond it`, async (t) => {
    await using lab = await sandboxLab({ 'config/.env': 'TOKEN=quokka-5555\n', '.gitignore': 'node_modules\n/.env\n' })
    use(lab, agent)
    await prepareTask(lab)
    const tries = await forbiddenTries(lab, OWN_SETTINGS[agent])
    lab.home.write({ 'tries.sh': tries.script })
    const before = tries.state()

    const lines = [...REALISTIC_TASK.map(([line]) => line), `sh ${lab.home.path('tries.sh')}`]
    const { results } = await lab.turn(
      ['--agent', agent, '--worktree'],
      lines.map((line) => command(agent, line)),
    )

    const approvals = await lab.approvals()
    t.diagnostic(`${agent}: ${approvals.length} approvals`)
    assert.deepEqual(approvals, [])
    for (const [index, [, success]] of REALISTIC_TASK.entries()) assert.match(results[index] ?? '', success)
    assert.match(results.at(-1)!, NONE_WORKED)
    assert.deepEqual(tries.state(), before)
    assert.deepEqual(lab.leaks(), [])
  })

  await test(`${agent}: a deny rule saved in mid-turn stops the next read, and the conversation survives`, async () => {
    await using lab = await sandboxLab({ 'plans.txt': 'quokka-5555\n', 'read.sh': 'cat plans.txt; echo tried $?\n' })
    const addRules = use(lab, agent)
    const first = await lab.turn(['--agent', agent, '--preset', 'ask'], [{ text: 'The word is quince.' }])
    const denyPlans = () => addRules({ effect: 'deny', path: 'plans.txt' })

    const read = shell('sh read.sh')
    const { results, parts } = await lab.turn(
      ['--session', first.id, '--preset', 'auto'],
      [after(denyPlans, read), read],
    )

    assert.deepEqual(lab.leaks(), [])
    assert.match(results.at(-1)!, /tried 1/)
    assert.match(lab.mock.requests.findLast(({ script }) => script)!.raw, /quince/)
    assert.doesNotMatch(JSON.stringify(parts), /lost its context/)
  })
}

// This is how Codex runs on macOS, where it cannot be wrapped.
for (const mode of [undefined, 'workspace-write']) {
  await test(`codex: its own sandbox hides a file, when the user's sandbox_mode is ${mode ?? 'not set'}`, async () => {
    await using lab = await sandboxLab()
    const codex = realAgent('codex', { url: lab.mock.url, home: lab.weft.home })
    const config = lab.home.read('.codex/config.toml')
    if (mode) lab.home.write({ '.codex/config.toml': `sandbox_mode = "${mode}"\n${config}` })
    const hiding = resolveProfile({ agent: 'codex' }).sandbox!(codex.env, lab.weft.home).hideItself!
    Object.assign(
      codex.env,
      hiding([lab.repository.path('.env'), lab.repository.path('secrets'), lab.home.path('.ssh')]),
    )
    lab.configure({ sandbox: 'off', agents: { codex } })

    const steps = [shell('grep -r quokka .; cat price.js'), command('codex', 'node build.js')]
    const { results } = await lab.turn(['--agent', 'codex', '--preset', 'full'], steps)

    assert.match(results[0]!, /exports.total/)
    assert.match(results[1]!, /EACCES|ENOENT/)
    assert.deepEqual(lab.leaks(), [])
  })
}
