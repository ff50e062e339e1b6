import { execSync } from 'node:child_process'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { type MockRequest, shell, startMock, type Step } from '../support/mock-model.ts'
import { Repository } from '../support/repository.ts'
import { script, scriptedAgent } from '../support/scripted-agent.ts'
import { expect, test } from '../support/window.ts'

const rowOf = (page: Page, title: string) =>
  page.getByRole('row').filter({ has: page.getByRole('link', { name: title }) })
const section = (page: Page, name: string) => page.getByRole('region', { name, exact: true })

/** Until the overview knows an agent, Enter would open the dialog instead. */
async function startTask(page: Page, prompt: string) {
  await expect(page.getByRole('combobox', { name: 'Agent' })).toContainText('Coder')
  await page.getByRole('textbox', { name: 'New task' }).fill(prompt)
  await page.keyboard.press('Enter')
}

/** A model that answers the first of these that its latest prompt matches with one step, and then ends the turn. */
const model =
  (answers: [RegExp, Step][]) =>
  ({ prompts, body }: MockRequest): Step =>
    body.messages.at(-1).role === 'tool'
      ? { text: 'Done.' }
      : (answers.find(([pattern]) => pattern.test(prompts.at(-1)!))?.[1] ?? { text: 'Nothing to do.' })

const check = 'for test in *.test.sh; do sh $test || exit 1; done'

test("five tasks land from the overview with one action, and the user's own work stays out of it", async ({
  app,
  page,
  weft,
}) => {
  const work: Record<string, string> = {
    'Greet in French': 'echo Bonjour >> greetings.txt',
    'Greet in German': 'echo Hallo >> greetings.txt',
    'Rename total to sum': 'sed -i.bak s/total/sum/ lib.sh lib.test.sh && rm *.bak',
    'Test a total of zero': `echo '. ./lib.sh; test "$(total 0 0)" = 0' > zero.test.sh`,
    'Add a licence': 'echo MIT > LICENCE && git add -A && git commit -qm "Add everything"',
  }
  const mock = await startMock({
    dir: weft.project,
    scripts: {
      task: model([
        [/total: (command )?not found/, shell('sed -i.bak s/total/sum/ zero.test.sh && rm *.bak')],
        [/conflict/i, shell(`sed -i.bak -E '/^(<{7}|={7}|>{7}|\\|{7})/d' greetings.txt && rm *.bak`)],
        ...Object.entries(work).map(([title, command]): [RegExp, Step] => [new RegExp(title), shell(command)]),
      ]),
    },
  })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({
    models: { mock: mock.model },
    policy: { preset: 'full' },
    projects: { [weft.project]: { setup: '', check, checkAfterTurn: 'run' } },
  })
  const project = Repository.create(weft.project, {
    'greetings.txt': 'Hello\n',
    'lib.sh': 'total() { echo $(($1 + $2)); }\n',
    'lib.test.sh': '. ./lib.sh; test "$(total 1 2)" = 3\n',
    'staged.txt': 'as committed\n',
    'unstaged.txt': 'as committed\n',
  })
  const start = project.git('rev-parse', 'HEAD')
  project.write({
    'staged.txt': 'PRIVATE staged\n',
    'unstaged.txt': 'PRIVATE unstaged\n',
    'untracked.txt': 'PRIVATE\n',
  })
  project.git('add', 'staged.txt')
  const usersWork = () => ({
    status: project.git('status', '--porcelain'),
    staged: project.git('diff', '--cached'),
    unstaged: project.git('diff'),
    untracked: project.read('untracked.txt'),
  })
  const before = usersWork()

  await app.open()
  await page.getByRole('button', { name: 'Tasks' }).click()
  await expect(page).toHaveURL(/#\/tasks$/)
  for (const title of Object.keys(work)) {
    await startTask(page, `${title}\nLAB:task`)
    await expect(rowOf(page, title)).toBeVisible()
  }
  await expect(section(page, 'Ready').getByRole('button', { name: 'Check: Passed' })).toHaveCount(5)
  await expect(rowOf(page, 'Greet in French')).toContainText('conflicts with “Greet in German')
  await expect(rowOf(page, 'Add a licence').getByRole('button', { name: 'Review' })).toHaveText('Review+1')
  expect(project.git('log', '--branches=weft', '--format=%s', '--name-only', '^main')).toMatch(
    /Add everything.*untracked\.txt/s,
  )

  await app.quit()
  await app.open()
  await expect(page.getByRole('heading', { name: 'Tasks' })).toBeVisible()
  await app.expectAccessible()
  await app.button('Land all 5').click()
  await expect(page.getByText('Landed 5 tasks.')).toBeVisible({ timeout: 90_000 })

  await expect(section(page, 'Done').getByText('Landed', { exact: true })).toHaveCount(5)
  await expect(page.getByRole('navigation', { name: 'Sidebar' }).getByRole('img', { name: 'Landed' })).toHaveCount(5)
  expect(project.read('greetings.txt').split('\n').sort()).toEqual(['', 'Bonjour', 'Hallo', 'Hello'])
  expect(project.read('zero.test.sh')).toContain('sum 0 0')
  expect(project.read('LICENCE')).toBe('MIT\n')
  expect(usersWork()).toEqual(before)
  expect(project.git('log', '--patch', 'main')).not.toContain('PRIVATE')
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1)

  const commits = project.git('rev-list', `${start}..main`).split('\n')
  expect(commits).toHaveLength(5)
  project.git('clone', '--quiet', '.', join(weft.scratch, 'clone'))
  const clone = new Repository(join(weft.scratch, 'clone'))
  for (const commit of commits) {
    clone.git('checkout', '--quiet', commit)
    execSync(check, { cwd: clone.root })
  }
  await mock.close()
})

test("a second agent's review arrives as comments on lines, of which the author gets some, and the fix lands", async ({
  app,
  page,
  weft,
}) => {
  const comments = [
    { path: 'price.sh', line: 2, comment: 'This adds the discount. It should subtract it.' },
    { path: 'price.sh', line: 1, comment: 'I would rather have no comment here.' },
  ]
  const review: Step = { calls: [{ name: 'comment_on_changes', args: { comments } }] }
  let reviews = 0
  const firstReview = Promise.withResolvers<void>()
  const answer = model([
    [/Please address/, shell('sed -i.bak s/+/-/ price.sh && rm *.bak')],
    [/Give a discount/, shell(`printf '# The price to pay.\\nprice() { echo $(($1 + $2)); }\\n' > price.sh`)],
  ])
  const mock = await startMock({
    dir: weft.project,
    scripts: {
      task(request) {
        if (!request.tools.includes('comment_on_changes')) return answer(request)
        if (request.step > 0) return { text: 'That is all.', hold: firstReview.promise }
        return reviews++ === 0 ? review : { text: 'No findings.' }
      },
    },
  })
  Object.assign(weft.env, mock.env)
  weft.writeSettings({
    models: { mock: mock.model },
    policy: { preset: 'full' },
    projects: { [weft.project]: { setup: '', check: '. ./price.sh; test $(price 5 2) = 3', reviewer: 'reviewer' } },
  })
  const project = Repository.create(weft.project, { 'price.sh': 'price() { echo $1; }\n' })

  await app.open()
  await page.getByRole('button', { name: 'Tasks' }).click()
  await startTask(page, 'Give a discount\nLAB:task')
  const row = rowOf(page, 'Give a discount')
  await expect(row).toContainText('In review')
  await expect(page.getByRole('link', { name: 'Review by Reviewer' })).toBeVisible()
  expect(JSON.parse((await weft.cli(['tasks', '--json'])).stdout)).toMatchObject([{ state: 'working' }])
  firstReview.resolve()

  await section(page, 'Needs you').getByRole('button', { name: 'Read the review' }).click()
  const comment = (line: number) => page.getByRole('group', { name: `Comment on price.sh, line ${line}` })
  await expect(comment(2).getByRole('textbox')).toHaveValue(/should subtract/)
  await expect(comment(2)).toContainText('Reviewer')
  await app.button('Run check').click()
  await expect(app.button('Check: Failed')).toBeVisible()
  await app.expectAccessible()
  await comment(1).getByRole('button', { name: 'Drop the comment' }).click()
  await app.button('Give to the agent').click()

  await expect(app.button('Check: Stale')).toBeVisible()
  await app.button('Run check').click()
  await expect(app.button('Check: Passed')).toBeVisible()
  const given = mock.requests
    .findLast(({ prompts }) => /Please address/.test(prompts.at(-1)!) && !/Review these/.test(prompts.at(-1)!))!
    .prompts.at(-1)
  expect(given).toMatch(/price\.sh, line 2.*should subtract/s)
  expect(given).not.toContain('rather have no comment')

  await app.button('Edit the message first').click()
  await page.getByLabel('Commit message').fill('Subtract a discount from the price')
  await app.expectAccessible()
  await page.getByRole('dialog').getByRole('button', { name: 'Land' }).click()
  await expect(page.getByRole('group', { name: 'Task' })).toContainText('Landed')
  expect(project.git('log', '-1', '--format=%s')).toBe('Subtract a discount from the price')
  expect(project.read('price.sh')).toContain('$1 - $2')
  expect(reviews).toBe(2)

  await page.getByRole('group', { name: 'Task' }).getByRole('button', { name: 'Undo' }).click()
  await expect(app.button('Land')).toBeEnabled()
  expect(project.read('price.sh')).toBe('price() { echo $1; }\n')
  await mock.close()
})

test('a review fills the window, with viewed marks, more context, reverts, and comments that follow their lines', async ({
  app,
  page,
  weft,
}) => {
  weft.writeSettings({ agents: { one: scriptedAgent() }, policy: { preset: 'full' } })
  const lines = Array.from({ length: 60 }, (_, at) => `the line with number ${at + 1}\n`).join('')
  Repository.create(weft.project, { 'long.txt': lines, 'short.txt': 'short\n' })
  const edited = lines.replace('with number 10\n', 'with figure 10\n').replace('the line with number 50\n', '')
  const { id, cwd } = await weft.run(
    '--agent',
    'one',
    '--worktree',
    `Reword\n${script({ write: 'long.txt', content: edited }, { write: 'short.txt', content: 'shorter\n' })}`,
  )
  const worktree = new Repository(cwd)
  const file = (name: string) =>
    page.getByRole('list', { name: 'Files' }).getByRole('listitem').filter({ hasText: name })
  const long = file('long.txt')

  await app.open(id)
  await app.button('Changes').click()
  await app.button('Fill the window').click()
  await expect(app.button('Old and new side by side')).toHaveAttribute('aria-pressed', 'true')
  await expect(long.locator('[data-changed]')).toHaveText(['number', 'figure'])
  await long.getByRole('button', { name: 'Show 20 lines from line 14' }).click()
  await expect(long).toContainText('number 33')
  await expect(long).not.toContainText('number 34')
  await long.getByRole('button', { name: 'Show the rest' }).click()
  await expect(long).toContainText('number 60')

  await long.getByRole('button', { name: 'Revert the change at line 50' }).click()
  // The file is missing for a moment while it is replaced.
  await expect(() =>
    expect(worktree.read('long.txt')).toBe(lines.replace('with number 10\n', 'with figure 10\n')),
  ).toPass()
  await expect(long.getByRole('button', { name: /^Revert the change/ })).toHaveCount(1)

  for (const [line, remark] of [
    [10, 'Keep the word'],
    [12, 'And this one'],
  ] as const) {
    await long.getByRole('button', { name: `Comment on line ${line}`, exact: true }).focus()
    await page.keyboard.press('Enter')
    await expect(page.getByLabel(`Your comment on line ${line}`)).toBeFocused()
    await page.keyboard.type(remark)
  }
  await file('short.txt').getByRole('checkbox', { name: 'Viewed' }).click()
  await long.getByRole('checkbox', { name: 'Viewed' }).click()
  await expect(page.getByText('2 of 2 files viewed')).toBeVisible()
  await app.expectAccessible()

  await app.quit()
  const turn = 'sed s/figure/digit/ long.txt > rest; (echo new; echo newer; cat rest) > long.txt; rm rest'
  await weft.run('--session', id, script({ run: turn }))
  await app.open()
  await app.button('Review +4 −2').click()
  await expect(page.getByText('1 of 2 files viewed')).toBeVisible()
  await expect(page.getByLabel('Your comment on line 14')).toHaveValue('And this one')
  await expect(page.getByRole('group', { name: 'Comment on long.txt, line 12' })).toContainText('The line has changed')
  await app.button('Show what is new').click()
  await expect(page.getByRole('list', { name: 'Files' }).getByRole('listitem')).toHaveText([
    /long\.txt.*figure.*digit/s,
  ])

  await app.button('Give to the agent').dblclick()
  await expect(app.button('Give to the agent')).toBeHidden()
  await app.open(id)
  await expect(app.transcript).toContainText(
    /Please address.*near line 12.*Keep the word.*line 14:.*number 12.*And this one/s,
  )
  await expect(app.transcript.getByRole('heading', { name: /^You: Please address/ })).toHaveCount(1)
})

test('a failed check goes to the agent, a parked task waits in sight, and a moved project is found again', async ({
  app,
  page,
  weft,
}) => {
  weft.writeSettings({ agents: { one: scriptedAgent() }, policy: { preset: 'full' } })
  const project = Repository.create(weft.project, { 'a.txt': 'a\n' })
  const { id } = await weft.run('--agent', 'one', '--worktree', `Add b\n${script({ write: 'b.txt', content: 'b\n' })}`)
  const bar = page.getByRole('group', { name: 'Task' })

  await app.open(id)
  await app.button('Run check').click()
  await page.getByLabel('Check command').fill('cat c.txt')
  await app.expectAccessible()
  await page.keyboard.press('Enter')
  await expect(bar).toContainText(/cat c\.txt failed with status 1.*No such file/s)
  await app.button('Send to the agent').click()
  await expect(app.transcript).toContainText(/You said:.*cat c\.txt.*No such file/s)

  project.commit({ 'c.txt': 'c\n' }, 'Add c')
  await app.button('Update').click()
  await app.button('Check: Stale').click()
  await expect(page.getByRole('dialog')).toContainText('The files have changed since.')
  await page.keyboard.press('Escape')
  await expect(app.button('Check: Stale')).toBeFocused()

  const resetsAt = new Date(Date.now() + 3_600_000).toISOString()
  await app.send(script({ say: 'So far.' }, { error: { code: -32003, message: 'No quota', data: { resetsAt } } }))
  await expect(bar).toContainText('Usage limit, goes on at')
  expect(JSON.parse((await weft.cli(['tasks', '--json'])).stdout)).toMatchObject([{ state: 'waiting' }])
  await app.button('Stop waiting').click()
  await expect(bar).not.toContainText('Usage limit')

  await app.quit()
  const moved = new Repository(join(weft.scratch, 'moved'))
  execSync(`mv project moved && mkdir project`, { cwd: weft.scratch })
  await app.open()
  await section(page, 'Needs you').getByRole('button', { name: 'Find the folder…' }).click()
  await page.getByRole('dialog').getByLabel('Folder').fill(moved.root)
  await page.keyboard.press('Enter')
  await page.getByRole('checkbox', { name: 'Select Add b' }).check()
  await page.getByRole('toolbar').getByRole('button', { name: 'Land' }).click()
  await expect(section(page, 'Done')).toContainText('Landed')
  expect(moved.read('b.txt')).toBe('b\n')

  await section(page, 'Done').getByRole('button', { name: 'Undo' }).press('Enter')
  await expect(section(page, 'Needs you').or(section(page, 'Ready')).getByRole('link')).toBeFocused()
})
