import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Flags, script, scriptedAgent, type Step } from '../support/scripted-agent.ts'
import { jsonLines } from '../support/weft.ts'
import { type App, expect, test } from '../support/window.ts'

const update = (sessionUpdate: string, fields: object): Step => ({ update: { sessionUpdate, ...fields } })

/** Half a second of silence: 8-bit mono at 8 kHz. */
const wav = Buffer.concat([
  Buffer.from('52494646c40f000057415645666d74201000000001000100401f0000401f00000100080064617461a00f0000', 'hex'),
  Buffer.alloc(4000, 128),
])
const audio = { type: 'audio', mimeType: 'audio/wav', data: wav.toString('base64') }

async function start(app: App, flags: Flags = {}) {
  const { weft } = app
  const log = join(weft.home, 'log')
  weft.writeSettings({ agents: { mine: scriptedAgent({ log, ...flags }) } })
  await app.open()
  await app.newSession('mine', weft.project)
  return (method: string) => jsonLines(readFileSync(log, 'utf8')).filter((message) => message.method === method)
}

async function exported({ weft }: App, format: string) {
  const [{ id }] = JSON.parse((await weft.cli(['history', 'list', '--json'])).stdout)
  return (await weft.cli(['history', 'export', id, '--format', format])).stdout
}

test('audio goes to an agent that takes it, and plays in the window and in an export', async ({ app, page }) => {
  const received = await start(app)
  const broken = { ...audio, data: 'AAAA' }
  await app.send('Hello')
  await expect(app.transcript).toContainText('You said: Hello')
  await page.locator('input[type=file]').setInputFiles({ name: 'memo.wav', mimeType: 'audio/wav', buffer: wav })
  await expect(app.button('Remove memo.wav')).toBeVisible()
  await app.send(script(...[audio, broken].map((content) => update('agent_message_chunk', { content }))))
  await expect(app.transcript).toContainText('Audio that cannot be played')
  expect(received('session/prompt')[1].params.prompt[1]).toEqual(audio)
  await expect(app.transcript.getByLabel('memo.wav')).toHaveJSProperty('duration', 0.5)
  await expect(app.transcript.getByLabel('Audio', { exact: true })).toHaveJSProperty('duration', 0.5)

  await page.goto('about:blank')
  await page.setContent(await exported(app, 'html'))
  await expect(page.locator('audio').nth(1)).toHaveJSProperty('duration', 0.5)
})

test('plans show priorities and their file, and a sub-agent its thoughts and plan until it is cancelled', async ({
  app,
  page,
  weft,
}) => {
  await start(app)
  const entries = ['high', 'medium', 'low'].map((priority, at) => ({
    content: `Step ${at}`,
    status: 'pending',
    priority,
  }))
  const path = join(weft.project, 'docs/plan.md')
  const own = [{ content: 'Search the tests', status: 'in_progress', priority: 'medium' }]
  await app.send(
    script(
      update('plan_update', { plan: { type: 'markdown', planId: 'written', content: 'First **measure**.', path } }),
      update('plan', { entries }),
      update('subagent_update', {
        sessionId: 'child',
        title: 'Explorer',
        state: { state: 'running' },
        capabilities: { cancel: {} },
      }),
      {
        subagent: 'child',
        steps: [{ think: 'Where would it be?' }, update('plan', { entries: own }), { waitForCancel: true }],
      },
      { say: 'Went on {n} more step.' },
    ),
  )
  await app.button('Sub-agent: Explorer').click()
  await app.button('Thoughts').click()
  await expect(app.transcript.getByRole('listitem')).toHaveText([
    'Step 0high priority',
    'Step 1',
    'Step 2low priority',
    'Search the tests',
  ])
  await expect(app.transcript.getByText('Where would it be?', { exact: true })).toBeVisible()
  await expect(app.button('docs/plan.md')).toBeVisible()
  await expect(page.getByRole('group', { name: 'Current plan' })).toContainText('Step 0')
  await app.expectAccessible()

  await app.button('Cancel Explorer').click()
  await expect(app.transcript).toContainText('Went on 1 more step.')
  await expect(app.transcript.getByText('Cancelled', { exact: true })).toBeVisible()
  await expect(app.button('Cancel Explorer')).toBeHidden()
  const markdown = await exported(app, 'md')
  for (const text of ['☐ Step 0 (high priority)', `In ${path}`, '> Where would it be?\n\n- ☐ Search the tests'])
    expect(markdown).toContain(text)
})

test('a form checks formats and patterns, and outlasts a pattern that never finishes', async ({ app, page }) => {
  await start(app)
  const properties = {
    day: { type: 'string', title: 'Day', format: 'date' },
    ticket: { type: 'string', title: 'Ticket', pattern: '^[A-Z]+-\\d+$' },
    slow: { type: 'string', title: 'Slow', pattern: '^(a+)+$' },
    odd: { type: 'string', title: 'Odd', pattern: '(', default: 'x' },
  }
  const requestedSchema = { properties, required: Object.keys(properties) }
  await app.send(
    script({ request: 'elicitation/create', params: { mode: 'form', message: 'Which?', requestedSchema } }),
  )
  const fill = (name: string, value: string) => page.getByRole('textbox', { name }).fill(value)
  await fill('Day', '2030-02-30')
  await fill('Ticket', 'web 12')
  await fill('Slow', 'a')
  await app.button('Submit').click()
  await expect(page.getByRole('alert')).toHaveText([
    'Enter a date, as 2030-12-31.',
    'This must match the pattern ^[A-Z]+-\\d+$',
  ])

  const content = { day: '2030-02-28', ticket: 'WEB-12', slow: `${'a'.repeat(60)}!`, odd: 'x' }
  await fill('Day', content.day)
  await fill('Ticket', content.ticket)
  await fill('Slow', content.slow)
  await app.button('Submit').click()
  await expect(app.transcript).toContainText(JSON.stringify({ action: 'accept', content }))
})

test('a Stop that comes too late leaves the answer finished, unless it cut a call short', async ({ app }) => {
  await start(app)
  // The agent answers once the cancel is on its way, as if the two had crossed.
  const crossing: Step = { together: [[{ waitForCancel: true }], [{ respond: { stopReason: 'end_turn' } }]] }
  const openCall = update('tool_call', { toolCallId: 'a', title: 'Build' })
  for (const [turn, steps] of [[crossing], [openCall, crossing], [{ waitForCancel: true } as const]].entries()) {
    await app.send(script({ say: `Answer ${turn}.{n}` }, ...steps))
    await expect(app.transcript).toContainText(`Answer ${turn}.1`)
    await app.button('Stop').click()
    await expect(app.button('Stop')).toBeHidden()
  }
  const reasons = JSON.parse(await exported(app, 'json')).entries.flatMap(({ part }: any) => part.finishReason ?? [])
  expect(reasons).toEqual(['end_turn', 'cancelled', 'cancelled'])
})

test('an agent that offers it is logged out from the Agents page', async ({ app, page, weft }) => {
  const loginFile = join(weft.home, 'login')
  writeFileSync(loginFile, '')
  // It would go on working with the login that it read at its start.
  await start(app, { loginFile, staleLogin: true })
  await app.send('Hello')
  await expect(app.transcript).toContainText('You said: Hello')
  await page.evaluate(() => (location.hash = '#/settings/agents'))
  const row = page.getByRole('group', { name: 'mine', exact: true })
  await expect(row).toContainText('Test account')
  await app.button('More for mine').click()
  await page.getByRole('menuitem', { name: 'Log out…' }).click()
  await app.button('Log out').click()
  await expect(row).toContainText('Needs login')
  expect(existsSync(loginFile)).toBe(false)

  await app.button('Back').click()
  await app.send('Again')
  await expect(page.getByText(/needs a login/).first()).toBeVisible()
})
