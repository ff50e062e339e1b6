import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { startMock } from '../support/mock-model.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

const agents = Object.fromEntries(
  ['one', 'two', 'three'].map((WHO) => [WHO, { ...scriptedAgent({ modes: true }), env: { WHO } }]),
)
const settings = { agents, policy: { preset: 'full' } }
const greeting = 'export function greet(name) {\n  return `Hello, ${name}`\n}\n'

async function taskAction(page: Page, name: string) {
  await page.getByRole('button', { name: 'Task actions' }).last().click()
  await page.getByRole('menuitem', { name }).click()
}

async function choose(page: Page, field: string, option: string) {
  await page.getByRole('combobox', { name: field }).click()
  await page.getByRole('option', { name: new RegExp(`^${option}\\b`) }).click()
}

test('one prompt goes to three agents, whose runs are compared and checked, and one is landed', async ({
  app,
  page,
  weft,
}) => {
  weft.writeSettings(settings)
  const project = Repository.create(weft.project, {
    'greet.js': greeting,
    'notes.txt': 'notes\n',
    '.gitignore': '.env\nready\n',
  })
  project.write({ 'notes.txt': 'my uncommitted notes\n', 'draft.txt': 'my untracked draft\n', '.env': 'MODE=test\n' })
  const before = project.files()
  const gate = join(weft.scratch, 'gate')

  await app.open()
  await app.button('New session').first().click()
  await app.button('Several agents…').click()
  const dialog = page.getByRole('dialog', { name: 'One prompt, several agents' })
  await dialog.getByLabel('Folder').fill(weft.project)
  const steps = script(
    { say: 'Under way.' },
    { waitForFile: gate },
    { run: 'sed "s/Hello/Hello from $WHO/" greet.js > next && mv next greet.js && cat ready > $WHO.txt' },
    { say: 'Greeted.' },
    { respond: { stopReason: 'end_turn', usage: { inputTokens: 1000, outputTokens: 200, totalTokens: 1200 } } },
  )
  await dialog.getByLabel('Prompt').fill(`Change the greeting\n${steps}`)
  await app.button('Add a run').click()
  for (const [index, name] of Object.keys(agents).entries()) await choose(page, `Agent ${index + 1}`, name)
  await expect(dialog.getByRole('checkbox', { name: '.env' })).toBeChecked()
  await dialog.getByLabel('Set-up command').fill('echo set up | cat .env - > ready')
  await dialog.getByLabel('Check command').fill('grep two greet.js | tee report.txt | grep .')
  await choose(page, 'After each turn', 'Do not check')
  await app.expectAccessible()
  await app.button('Start 3 runs').click()

  await expect(app.transcript.getByText('Under way.', { exact: true })).toHaveCount(3)
  await expect(app.button('Stop')).toHaveCount(3)
  writeFileSync(gate, '')
  await expect(app.transcript.getByText('Greeted.', { exact: true })).toHaveCount(3)
  await app.button('Follow up with all').first().click()
  await page.getByRole('dialog').getByLabel('Prompt').fill('Anything else?')
  await app.button('Ask all').click()
  await expect(app.transcript.getByText('You said: Anything else?')).toHaveCount(3)

  await app.button('Compare').first().click()
  const cells = (row: string) =>
    page
      .getByRole('row')
      .filter({ has: page.getByRole('rowheader', { name: row, exact: true }) })
      .getByRole('cell')
  await expect(cells('Tokens')).toHaveText(['1.2K', '1.2K', '1.2K'])
  await expect(cells('Approvals')).toHaveText(['1 by the policy', '1 by the policy', '1 by the policy'])
  await expect(page.getByLabel('Changes to greet.js')).toHaveText([
    /Hello from one/,
    /Hello from two/,
    /Hello from three/,
  ])
  await app.button('Run check').click()
  await expect(cells('Check')).toHaveText([/Failed/, /Passed/, /Failed/])
  await app.expectAccessible()
  expect(project.files()).toEqual(before)

  const run = (name: string) => page.getByRole('columnheader').filter({ has: app.button(name) })
  await run('two').getByRole('button', { name: 'Land' }).click()
  await expect(page.getByRole('dialog')).toContainText('report.txt')
  await app.button('OK').click()
  await expect(run('two')).toContainText('Landed')
  const landed = {
    ...before,
    'greet.js': greeting.replace('Hello', 'Hello from two'),
    'two.txt': 'MODE=test\nset up\n',
  }
  expect(project.files()).toEqual(landed)
  expect(project.git('show', '--format=', '--name-only')).toBe('greet.js\ntwo.txt')

  await run('one').getByRole('button', { name: 'Task actions' }).click()
  await page.getByRole('menuitem', { name: 'Keep' }).click()
  await page.getByRole('alertdialog', { name: 'Take more than one run' }).getByRole('button', { name: 'Keep' }).click()
  await expect(page.getByRole('dialog', { name: '1 file conflicts' })).toContainText('Hello from one')
  await app.expectAccessible()
  await app.button('Cancel').click()
  expect(project.files()).toEqual(landed)

  await app.button('Discard the rest').click()
  await expect(page.getByRole('columnheader').filter({ hasText: 'Discarded' })).toHaveCount(2)
  await expect(() => expect(project.git('worktree', 'list').split('\n')).toHaveLength(1)).toPass()
  await run('three').getByRole('button', { name: 'Continue' }).click()
  await expect(run('three').getByRole('button', { name: 'Land' })).toBeEnabled()
  await expect(page.getByLabel('Changes to greet.js').last()).toContainText('Hello from three')

  async function follow(action: string, button: string) {
    await app.button('Session actions').last().click()
    await page.getByRole('menuitem', { name: action }).click()
    await choose(page, 'Agent', 'one')
    await page.getByRole('dialog').getByRole('button', { name: button }).click()
    await expect(page.getByRole('dialog')).toBeHidden()
  }
  await app.button('three').click()
  await follow('Continue with another agent…', 'Continue')
  await follow('Ask another agent to review…', 'Review')
  await taskAction(page, 'Discard')
  await page
    .getByRole('alertdialog', { name: 'Discard the work under review?' })
    .getByRole('button', { name: 'Cancel' })
    .click()
  await app.button('Compare').first().click()
  await expect(run('one 2').getByRole('button', { name: 'Land' })).toBeVisible()
})

test("a worktree session's work is commented on, committed and pushed, without the user's own", async ({
  app,
  page,
  weft,
}) => {
  weft.writeSettings({ ...settings, projects: { [weft.project]: { setup: 'echo cannot install; exit 1' } } })
  const project = Repository.create(weft.project, { 'greet.js': greeting })
  const remote = project.addRemote(join(weft.scratch, 'remote.git'))
  project.write({ 'draft.txt': 'mine\n' })

  await app.open()
  await app.button('New session').first().click()
  await page.getByRole('radio', { name: 'one' }).check()
  await page.getByRole('dialog').getByLabel('Folder').fill(weft.project)
  await page.getByRole('checkbox', { name: 'In its own worktree' }).check()
  await app.button('Branch and set-up…').click()
  await page.getByRole('textbox', { name: 'Branch' }).fill('friendlier')
  await app.button('Start').click()
  await expect(page.getByText('cannot install').first()).toBeVisible()
  await expect(page.getByRole('alert')).toHaveCount(1)
  await app.button('Skip set-up').click()
  await expect(app.button('Skip set-up')).toBeHidden()

  await app.send(script({ write: 'greet.js', content: greeting.replace('Hello', 'Welcome') }))
  await app.button('Changes').click()
  const panel = page.getByRole('group', { name: 'Changes', exact: true })
  await panel.getByText('Welcome').hover()
  await panel.getByRole('button', { name: /Comment on (new )?line 2/ }).click()
  await page.keyboard.type('Too formal')
  await app.expectAccessible()
  await app.button('Give to the agent').click()
  await expect(app.transcript).toContainText(/You said: Please address.*greet\.js, line 2.*Welcome.*Too formal/s)

  await taskAction(page, 'Commit…')
  await expect(page.getByRole('checkbox', { name: 'draft.txt' })).not.toBeChecked()
  await page.getByLabel('Commit message').fill('Welcome people')
  await app.expectAccessible()
  await app.button('Commit').click()
  await taskAction(page, 'Push…')
  await expect(page.getByRole('list', { name: 'Commits', exact: true })).toContainText('Welcome people')
  await app.expectAccessible()
  await app.button('Push').click()
  await expect(page.getByRole('group', { name: 'Task' })).toContainText('Pushed')
  expect(remote.git('log', '--format=%an: %s', '--name-only', 'main..friendlier')).toBe(
    'Test User: Welcome people\n\ngreet.js',
  )

  await expect(page.getByRole('dialog')).toBeHidden()
  weft.writeSettings(settings)
  await app.send(script({ run: 'cat draft.txt greet.js > seen.txt' }))
  await expect(panel.getByRole('listitem').filter({ hasText: 'seen.txt' })).toContainText(/mine.*Welcome/s)
})

test("a rewind shows the user's own changes before it takes them out, and is undone", async ({ app, page, weft }) => {
  weft.writeSettings(settings)
  const project = Repository.create(weft.project, { 'a.txt': 'start\n' })
  const { id } = await weft.run('--agent', 'one', script({ run: 'echo agent >> a.txt; echo new > b.txt' }))
  project.write({ 'a.txt': 'start\nagent\nby the user\n', 'mine.txt': 'mine\n' })
  const before = project.files()

  await app.open(id)
  await app.button('Rewind the files to before this').focus()
  await page.keyboard.press('Enter')
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText('You or another session also changed 1 selected file')
  await expect(dialog.getByLabel('Changes to a.txt')).toContainText('by the user')
  await app.expectAccessible()
  await app.button('Rewind').click()
  await expect(dialog).toBeHidden()
  expect(project.files()).toEqual({ 'a.txt': 'start\n', 'mine.txt': 'mine\n' })

  await app.button('Undo').click()
  await dialog.getByRole('button', { name: 'Undo' }).click()
  await expect(dialog).toBeHidden()
  expect(project.files()).toEqual(before)
})

test("a deleted session's work that never landed is listed as saved work", async ({ app, page, weft }) => {
  weft.writeSettings(settings)
  Repository.create(weft.project, { 'a.txt': 'start\n' })
  await weft.run('--agent', 'one', '--worktree', `Unlanded\n${script({ write: 'a.txt', content: 'precious\n' })}`)

  await app.open()
  await app.button('History').click()
  await page.getByRole('button', { name: /^Actions for .*Unlanded/ }).click()
  await page.getByRole('menuitem', { name: 'Delete…' }).click()
  await expect(page.getByText('under Saved work')).toBeVisible()
  await app.button('Delete').click()
  await expect(page.getByText('No sessions yet', { exact: true }).last()).toBeVisible()
  await app.button('Saved work').click()
  await expect(page.getByRole('dialog', { name: 'Saved work' })).toContainText('work that never landed')
  await app.expectAccessible()
})

test('a session is handed to another agent, forked from a turn, and reviewed', async ({ app, page, weft }) => {
  weft.writeSettings(settings)
  const project = Repository.create(weft.project, { 'a.txt': 'start\n' })
  const { id } = await weft.run('--agent', 'one', `The first task\n${script({ write: 'a.txt', content: 'first\n' })}`)
  await weft.run('--session', id, `The second task\n${script({ write: 'a.txt', content: 'second\n' })}`)
  const account = page.getByRole('dialog').getByLabel('What the agent will be told')
  async function begin(action: string) {
    await app.button('Session actions').first().click()
    await page.getByRole('menuitem', { name: action }).click()
    await choose(page, 'Agent', 'two')
  }

  await app.open(id)
  await app.button('Fork from here').first().focus()
  await page.keyboard.press('Enter')
  await expect(account).toHaveValue(/The first task/)
  await expect(account).not.toHaveValue(/The second task/)
  await app.expectAccessible()
  await app.button('Fork').click()
  await expect(page.getByRole('tab', { name: 'Fork:' })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Land', exact: true })).toBeVisible()
  await expect(page.getByText('Setting up')).toBeHidden()
  await expect(() => {
    const [, fork] = project.git('worktree', 'list', '--porcelain').match(/(?<=^worktree ).*/gm)!
    expect(new Repository(fork!).read('a.txt')).toBe('first\n')
  }).toPass()

  await begin('Ask another agent to review…')
  await expect(account).toHaveValue(/-start\n\+second/)
  await app.button('Review').click()
  await expect(app.transcript.filter({ hasText: /You said:.*second.*Review these changes/s })).toHaveCount(1)

  await app.open(id)
  await begin('Continue with another agent…')
  await account.fill('Only this much.')
  await page.getByRole('dialog').getByRole('button', { name: 'Continue' }).click()
  await expect(page.getByRole('dialog')).toBeHidden()
  await expect(app.composer.first()).toBeFocused()
  await page.keyboard.type('Carry on\n')
  await expect(app.transcript.first()).toContainText(/You said: Only this much\..*Carry on/s)
})

test('outside git, one agent answers on two models, and the git features say why they are off', async ({
  app,
  page,
  weft,
}) => {
  const mock = await startMock({ dir: weft.project, scripts: { who: ({ model }) => ({ text: `I am ${model}.` }) } })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({
    models: { quick: { ...mock.model, model: 'small' }, careful: { ...mock.model, model: 'large' } },
  })

  await app.open()
  await app.button('New session').first().click()
  await app.button('Several agents…').click()
  const dialog = page.getByRole('dialog', { name: 'One prompt, several agents' })
  await dialog.getByLabel('Folder').fill(weft.project)
  await dialog.getByLabel('Prompt').fill('Who are you? LAB:who')
  await expect(dialog).toContainText('is not in a git repository')
  await choose(page, 'Model 1', 'quick')
  await choose(page, 'Model 2', 'careful')
  await app.button('Start 2 runs').click()
  await expect(app.transcript).toContainText(['I am small.', 'I am large.'])
  await expect(page.getByRole('tab')).toHaveText([/^Coder \d: Who/, /^Coder \d: Who/])
  await expect(page.getByRole('navigation', { name: 'Sidebar' }).getByRole('link', { name: 'Coder 2' })).toHaveCount(1)

  await app.button('Compare').first().click()
  await expect(page.getByRole('columnheader').filter({ hasText: 'Coder' })).toContainText(['quick', 'careful'])
  await expect(page.getByRole('cell', { name: 'is not in a git repository' })).toHaveCount(2)
  await mock.close()
})
