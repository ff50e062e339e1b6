import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { script, scriptedAgent, type Step } from '../support/scripted-agent.ts'
import { type App, expect, test } from '../support/window.ts'

const cards = (page: Page) => page.getByRole('group', { name: /^Approval:/ })
const button = (within: ReturnType<Page['locator']>, name: string) => within.getByRole('button', { name, exact: true })
const asks = (toolCallId: string, command: string, label = command): Step => ({
  permission: { toolCallId, title: 'List files', kind: 'execute', rawInput: { command } },
  label,
})

async function start(app: App, policy: object = {}) {
  app.weft.writeSettings({ agents: { mine: scriptedAgent({ store: app.weft.home }) }, policy })
  await app.open()
  await app.newSession('mine', app.weft.project)
}

test('a rule made from a card lets the next request pass, is logged and previewed, and survives a restart', async ({
  app,
  page,
  weft,
}) => {
  await start(app, { rules: [{ effect: 'allow', command: 'echo *' }] })
  await app.send(
    `Make files\n${script({ run: 'echo a && mkdir b && touch one' }, { run: 'touch two' }, { say: 'Both ' }, { say: 'made.' })}`,
  )
  await expect(cards(page).locator('mark')).toHaveText(['mkdir b', 'touch one'])
  await app.expectAccessible()
  await app.button('Always…').click()
  const dialog = page.getByRole('dialog')
  await dialog.getByRole('button', { name: 'Leave this rule out' }).first().click()
  await expect(dialog.getByRole('textbox', { name: 'Command' })).toHaveValue('touch *')
  await app.button('Save and continue').click()
  await expect(app.transcript).toContainText('Both made.')
  expect(['one', 'two'].map((name) => existsSync(join(weft.project, name)))).toEqual([true, true])

  await app.button('Approvals').click()
  await app.button('Audit log').click()
  const entries = page.getByRole('list', { name: 'Audit log' }).getByRole('listitem')
  await expect(entries).toHaveText([/Allowedby a ruletouch two/, /Allowedby youecho a && mkdir b && touch one/])
  await app.expectAccessible()
  const download = page.waitForEvent('download')
  await app.button('Export').click()
  expect(JSON.parse(readFileSync(await (await download).path(), 'utf8'))).toHaveLength(2)

  await button(entries.first(), 'Deny this from now on').click()
  await expect(dialog).toContainText('Of 2 past requests, this would have denied 2.')
  await dialog.getByRole('textbox', { name: 'Command' }).fill('touch "two')
  await expect(dialog.getByRole('alert')).toContainText('quote')
  await expect(app.button('Save rule')).toBeDisabled()
  await dialog.getByRole('textbox', { name: 'Command' }).fill('touch two')
  await expect(dialog).toContainText('would have denied 1.')
  await app.expectAccessible()
  await app.button('Cancel').click()
  await button(entries.last(), 'Show in the transcript').click()
  await expect(app.transcript).toBeVisible()

  await app.quit()
  await app.open()
  await app.send(script({ run: 'touch three' }, { say: 'Third made.' }))
  await expect.poll(() => existsSync(join(weft.project, 'three'))).toBe(true)
})

test('each open request shows its real command and gets its own answer, whatever the agent says meanwhile', async ({
  app,
  page,
}) => {
  await start(app)
  const update: Step = { update: { sessionUpdate: 'tool_call_update', toolCallId: 'same', status: 'in_progress' } }
  await app.send(
    script({
      together: [
        [asks('same', 'touch a', 'one')],
        [asks('same', 'touch b', 'two')],
        [asks('other', 'touch c\u202e', 'three')],
        [update, { say: 'Up' }, { say: 'dated.' }],
      ],
    }),
  )
  await expect(app.transcript).toContainText('Updated.')
  await expect(cards(page)).toHaveCount(3)
  await expect(cards(page).filter({ hasText: 'List files' })).toHaveCount(0)
  await expect(page.getByRole('button', { name: /^Approvals/ })).toContainText('3')

  await button(cards(page).filter({ hasText: 'touch c\\u{202e}' }), 'Allow').click()
  await button(cards(page).filter({ hasText: 'touch b' }), 'Reject').click()
  await button(cards(page).filter({ hasText: 'touch a' }), 'Allow').click()
  await expect(app.transcript).toContainText(/three: allow.*two: reject.*one: allow/s)
})

test('a request below a long diff keeps its buttons in reach, and is still there after a reload', async ({
  app,
  page,
  weft,
}) => {
  await page.setViewportSize({ width: 900, height: 600 })
  await start(app)
  await app.send(script({ write: 'long.txt', content: 'line\n'.repeat(2000) }))
  await expect(cards(page)).toContainText('+2000')
  await page.reload()
  await expect(cards(page)).toContainText('long.txt')
  for (const name of ['Allow', 'Reject', 'Stop']) await expect(app.button(name)).toBeInViewport({ ratio: 1 })
  await app.button('Allow').click()
  await expect.poll(() => existsSync(join(weft.project, 'long.txt'))).toBe(true)
})

test('keys meant for the composer never answer a card, and the keyboard alone can', async ({ app, page, weft }) => {
  await start(app)
  await app.send(script({ run: 'touch a' }, { run: 'touch b' }, { run: 'mkdir c' }))
  await expect(cards(page)).toContainText('touch a')
  await page.keyboard.type('yes say')
  await expect(app.composer).toHaveValue('yes say')
  await app.composer.clear()

  await page.keyboard.press('Control+j')
  await page.keyboard.press('s')
  await expect(cards(page)).toContainText('mkdir c')
  await expect(app.composer).toBeFocused()
  await page.keyboard.press('Control+j')
  await page.keyboard.type('wUse the build folder')
  await page.keyboard.press('Enter')
  await expect(app.transcript).toContainText(/You said: .*Use the build folder/s)
  expect(['a', 'b', 'c'].map((name) => existsSync(join(weft.project, name)))).toEqual([true, true, false])

  // A visit to the log does not change where the page opens.
  await app.button('Approvals').click()
  await app.button('Audit log').click()
  await expect(page.getByRole('list', { name: 'Audit log' })).toBeVisible()
  await app.button('Back').click()
  await expect(app.composer).toBeVisible()
  await page.goto(`${app.server!.url}#/settings/permissions`)
  await expect(page.getByRole('list', { name: 'Session grants' })).toContainText('touch *')
  await app.button('Revoke').click()
  await expect(page.getByRole('list', { name: 'Session grants' })).toBeHidden()
})

test('the inbox gathers the requests of all sessions, and announces them', async ({ app, page, weft }) => {
  await page.addInitScript(() => {
    const seen: unknown[] = ((globalThis as any).seen = [])
    document.hasFocus = () => false
    navigator.setAppBadge = async (count) => void seen.push(count)
    ;(globalThis as any).Notification = class extends EventTarget {
      static permission = 'granted'
      constructor(_: string, { body }: { body: string }) {
        super()
        seen.push(body)
      }
    }
  })
  await start(app)
  await app.send(`First\n${script({ run: 'touch a' })}`)
  await expect(cards(page)).toHaveCount(1)
  await app.newSession('mine', weft.project)
  await app.send(`Second\n${script({ run: 'touch b' })}`)
  await page.getByRole('button', { name: /^Approvals/ }).click()
  await expect(cards(page)).toHaveText([/First.*touch a/, /Second.*touch b/])
  await expect
    .poll(() => page.evaluate(() => (globalThis as any).seen))
    .toEqual(expect.arrayContaining([2, 'Waiting for approval: touch b']))
  await app.expectAccessible()
})

test('with the starter rules and the edit preset, ordinary work raises no card', async ({ app, page, weft }) => {
  weft.writeFiles({ 'web/package.json': '{"scripts": {"test": "echo passed", "lint": "echo clean"}}' })
  await start(app)
  await app.send('Hello')
  await app.button('Add starter rules').click()
  await expect(app.button('Add starter rules')).toBeHidden()
  await page.getByRole('combobox', { name: 'Permissions' }).click()
  await page.getByRole('option', { name: /^Edit/ }).click()

  const round = (n: number): Step[] => [
    { write: `web/part${n}.ts`, content: `export const n = ${n}\n` },
    { write: `web/part${n}.test.ts`, content: `// ${n}\n` },
    asks(
      `test${n}`,
      n % 2 ? `cd web && npm test -- part${n} 2>&1 | tail -20` : 'cd web && npm run lint && npm test | tail',
      'test',
    ),
    asks(`look${n}`, `git status --short; grep -rn "const n" web | head -5; ls web/*.ts | wc -l`, 'look'),
  ]
  await app.send(
    `Work\n${script(...Array.from({ length: 10 }, (_, n) => round(n)).flat(), { write: 'done', content: '' })}`,
  )
  await expect.poll(() => existsSync(join(weft.project, 'done'))).toBe(true)
  const log: { outcome: string; by: string }[] = JSON.parse((await weft.cli(['policy', 'log', '--json'])).stdout)
  expect(log.map(({ outcome, by }) => `${outcome} by ${by}`)).toEqual(Array(41).fill('allowed by policy'))
})

test('the Permissions page edits rules, says where they hold, and explains a verdict', async ({ app, page, weft }) => {
  weft.writeFiles({ '.claude/settings.local.json': '{"permissions": {"allow": ["Bash(npm run:*)"]}}' })
  weft.writeSettings(
    `{ "agents": { "claude": ${JSON.stringify(scriptedAgent())}, "mine": ${JSON.stringify(scriptedAgent())} } // Mine\n}`,
  )
  await app.open()
  await app.newSession('Claude', weft.project)
  await app.button('Show grants').click()
  await expect(page.getByRole('dialog')).toContainText('Bash(npm run:*)')
  await page.keyboard.press('Escape')

  await page.goto(`${app.server!.url}#/settings/permissions`)
  await app.button('Add rule').click()
  await page.getByRole('radio', { name: 'Deny' }).check()
  await page.getByRole('textbox', { name: 'Command', exact: true }).fill('git push *')
  await page.keyboard.press('Enter')
  await app.button('Only logged for mine').click()
  await expect(page.getByRole('dialog').getByRole('listitem').filter({ hasText: 'Coder' })).toContainText(
    'Requests only',
  )
  await page.keyboard.press('Escape')
  expect(readFileSync(join(weft.data, 'settings.json'), 'utf8')).toMatch(/\/\/ Mine[^]*git push/)

  await page.getByRole('textbox', { name: 'Command to test' }).fill('ls && sudo git -C . push')
  const verdict = page.getByRole('status', { name: 'Verdict' })
  await expect(verdict).toContainText('DenyThe rule git push * denies running git -C . push.')
  await app.expectAccessible()
  await app.button('Remove rule').click()
  await expect(verdict).toContainText(/^AskNo rule allows/)
})

test('the keyboard goes from card to card, a note outlasts the inbox, and Undo puts a rule back as it was', async ({
  app,
  page,
  weft,
}) => {
  const settings = `{
  "agents": { "mine": ${JSON.stringify(scriptedAgent())} },
  "policy": {
    "rules": [
      // The keys
      { "effect": "deny", /* all of them */ "path": "keys/**" },
      { "effect": "deny", "command": "rm" }
    ]
  }
}`
  weft.writeSettings(settings)
  await app.open()
  await app.newSession('mine', weft.project)
  await app.send(script({ run: 'rm a' }, { together: [[asks('one', 'make one')], [asks('two', 'make two')]] }))
  await expect(cards(page)).toHaveCount(2)
  await app.transcript.getByRole('button', { name: /rm a/ }).click()
  await expect(app.transcript).toContainText('The rule rm denies running rm a.')

  await app.button('Approvals 2').click()
  await expect(page.getByRole('heading', { name: 'Approvals' })).toBeVisible()
  for (const index of [0, 1, 0]) {
    await page.keyboard.press('ControlOrMeta+j')
    await expect(cards(page).nth(index)).toBeFocused()
  }
  await page.keyboard.press('w')
  await page.keyboard.type('Use the')

  await page.goto(`${app.server!.url}#/settings/permissions`)
  const file = () => readFileSync(join(weft.data, 'settings.json'), 'utf8')
  await button(page.getByRole('listitem').filter({ hasText: 'keys/**' }), 'Remove rule').click()
  await expect.poll(file).not.toContain('keys/**')
  await app.button('Undo').click()
  await expect.poll(file).toBe(settings)

  await app.button('Approvals 2').click()
  await expect(page.getByRole('textbox', { name: 'Note to the agent' })).toHaveValue('Use the')
})
