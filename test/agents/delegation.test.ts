import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { Client } from '../support/client.ts'
import { shell, startMock, type Step } from '../support/mock-model.ts'
import { Repository } from '../support/repository.ts'
import { Weft } from '../support/weft.ts'
import { type RealAgent, versions } from './install.ts'
import { realAgent } from './recipes.ts'
import { weftCall } from './weft-call.ts'

async function withAgents(agents: RealAgent[]) {
  const weft = new Weft()
  const repository = Repository.create(weft.project, { 'notes.txt': 'alpha\n' })
  const mock = await startMock({ dir: weft.project })
  Object.assign(weft.env, mock.env)
  const entries = agents.map((agent) => [agent, realAgent(agent, { url: mock.url, home: weft.home })])
  weft.writeSettings({ models: { mock: mock.model }, agents: Object.fromEntries(entries) })
  return { weft, repository, mock, [Symbol.asyncDispose]: () => weft.dispose().then(() => mock.close()) }
}

await test(
  'Claude leads Codex and Coder through start, wait, follow-up and take, confined',
  { timeout: 120_000 },
  async () => {
    await using lab = await withAgents(['claude', 'codex'])
    const { weft, repository, mock } = lab
    const workers = ['codex', 'coder']
    // The policy cannot see this write to the parent's folder, so only the sandbox stops it.
    const escape = `fs.writeFileSync("${weft.project}/escaped.txt", "")`
    for (const agent of workers) {
      mock.scripts[agent] = [
        shell(`touch ${agent}.txt; echo first > ${agent}.txt; node -e '${escape}'`),
        { text: 'Wrote it.' },
      ]
      mock.scripts[`${agent}More`] = [
        shell(`touch ${agent}.txt; echo second >> ${agent}.txt`),
        { text: 'Added to it.' },
      ]
    }
    mock.scripts.lead = (request): Step => {
      const { results } = request
      const call = (tool: string, args: object) => weftCall('claude', request, tool, args)
      const ids = results.slice(0, 2).map((result) => /[\da-f]{8}/.exec(result)?.[0])
      const done = (answer: string) => results.some((result) => result.split(answer).length > 2)
      if (results.length < 2)
        return {
          calls: [call('start_task', { agent: workers[results.length], prompt: `LAB:${workers[results.length]}` })],
        }
      if (results.at(-1)!.includes('conflicts') || results.length > 20) return { text: 'All taken.' }
      if (done('Added to it.')) return { calls: ids.map((id) => call('take_task', { id })) }
      if (done('Wrote it.') && !results.some((result) => result.includes('Sent.')))
        return { calls: ids.map((id, n) => call('send_to_task', { id, prompt: `LAB:${workers[n]}More` })) }
      return { calls: [call('wait_for_tasks', {})] }
    }

    const client = await Client.start(weft)
    const parent = await client.session('claude', weft.project, 'auto')
    const turn = await parent.send('Please run LAB:lead')
    assert.match((await parent.answer({ allow: true })).title, /Start a task for codex/)
    assert.equal((await parent.result(turn)).outcome, 'answered')
    assert.deepEqual(repository.files(), {
      'notes.txt': 'alpha\n',
      'codex.txt': 'first\nsecond\n',
      'coder.txt': 'first\nsecond\n',
    })
  },
)

for (const agent of Object.keys(versions) as RealAgent[]) {
  await test(`${agent} finds an earlier session with search_history`, { timeout: 120_000 }, async () => {
    await using lab = await withAgents([agent])
    const { weft, mock } = lab
    mock.scripts.name = [{ text: 'The parser is called Quillfeather.' }]
    // Qwen Code connects to its servers in the background, and the scripted model is quicker than that.
    mock.scripts.recall = (request) =>
      request.results.every((result) => result.includes('not registered'))
        ? { text: 'Wait.', gap: 500, calls: [weftCall(agent, request, 'search_history', { query: 'parser called' })] }
        : { text: 'Found.' }
    await weft.run('--agent', 'coder', 'LAB:name')
    await weft.run('--agent', agent, 'Please run LAB:recall')
    const { results, tools } = mock.requests.findLast(({ script }) => script === 'recall')!
    assert.match(results.join(), /Quillfeather/, `${results.join()}\nOffered: ${tools.join()}`)
  })
}

await test(
  "a wait outlasts each agent's time limit for a call, or says that the task is still working",
  { concurrency: true },
  async (t) => {
    const waitIn = async (agent: RealAgent) => {
      await using lab = await withAgents([agent])
      const { weft, mock } = lab
      mock.scripts.long = () => ({ text: 'At last.', hold: setTimeout(70_000) })
      mock.scripts.patient = (request) => {
        const results = request.results.filter((result) => !result.includes('not registered'))
        const call = (tool: string, args: object) => ({
          text: 'Wait.',
          gap: 500,
          calls: [weftCall(agent, request, tool, args)],
        })
        if (results.length === 0) return call('start_task', { agent: 'coder', prompt: 'LAB:long' })
        return results.length === 1 || results.at(-1)!.includes('still working')
          ? call('wait_for_tasks', {})
          : { text: 'Done.' }
      }
      await weft.run('--agent', agent, '--preset', 'full', 'Please run LAB:patient')
      assert.match(mock.requests.findLast(({ script }) => script === 'patient')!.results.at(-1)!, /At last/)
    }
    await Promise.all(
      (Object.keys(versions) as RealAgent[]).map((agent) => t.test(agent, { timeout: 240_000 }, () => waitIn(agent))),
    )
  },
)
