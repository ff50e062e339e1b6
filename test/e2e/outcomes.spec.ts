import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Part } from '../../common/transcript/index.ts'
import { answer, command, finish, prompt, turn } from '../integration/history/parts.ts'
import { times } from '../support/load-agent/writer.ts'
import { test } from '../support/recording.ts'
import { expect } from '../support/window.ts'

const read = (path: string): Part[] => [
  { type: 'tool-input-available', toolCallId: path, toolName: 'read', detail: { kind: 'read', locations: [{ path }] } },
  { type: 'tool-output-available', toolCallId: path },
]
const steps = (count: number) => times(count, (at) => command(`call-${at}`, `step ${at}`)).flat()

test("a command shows how it ended, and a finished turn's routine calls fold into one line", async ({
  app,
  record,
  page,
}) => {
  const session = await record([prompt('Test it'), ...['a', 'b'].flatMap(read)])
  await app.open(session.id)
  const log = app.transcript
  const [started, ...ended] = command('tests', 'npm test | tail', '12 passed\n3 failed\n')
  const [lint] = command('lint', 'npm run lint')
  await session.add([started, { ...lint, queued: true } as Part])
  await expect(log.getByText('Queued')).toBeVisible()
  await expect(log.getByLabel('Running')).toHaveCount(1)

  await session.add([...ended, lint], 1500)
  await expect(log.locator('[data-item="3"]')).toHaveText(/^npm test \| tail3s3 failed$/)
  await expect(log.getByText('Queued')).toBeHidden()
  await session.add([
    { type: 'tool-output-error', toolCallId: 'lint', errorText: 'Exit status 1', exitCode: 1, output: '2 problems' },
    ...answer('Two things are wrong.'),
    finish,
  ])
  const line = app.button('Read 2 files, ran 2 commands, 1 failed')
  await expect(log).toContainText(/1 failednpm run lint2 problemsTwo things are wrong/)
  await expect(app.button('npm test | tail')).toBeHidden()
  await app.expectAccessible()
  await line.press('Enter')
  await expect(app.button('npm test | tail')).toBeVisible()
  await line.press('Enter')
  await expect(app.button('npm test | tail')).toBeHidden()

  await test.step('calls do not fold away under a reader who has one open', async () => {
    await session.add([prompt('Again'), ...steps(3)])
    await app.button('step 1').click()
    await session.add([finish])
    await expect(app.button('Ran 3 commands')).toHaveAttribute('aria-expanded', 'true')
    await app.button('step 1').click()
    await expect(app.button('step 2')).toBeVisible()
  })

  await test.step('a turn of thousands of calls is one row, and opens to those that fit', async () => {
    const long = await record([prompt('Work hard'), ...steps(3000), finish, ...turn('And?', 'All done.')])
    await app.open(long.id)
    await expect(log.getByText('Work hard')).toBeInViewport()
    await expect(log.getByText('All done.')).toBeInViewport()
    await app.button('Ran 3,000 commands').click()
    await expect(app.button('step 10')).toBeInViewport()
    await expect(app.button('Ran 3,000 commands')).toBeFocused()
    expect(await log.locator('[data-item]').count()).toBeLessThan(250)
    await page.keyboard.press('Enter')
    await expect(log.getByText('All done.')).toBeInViewport()
  })
})

test('maths is typeset and Mermaid drawn when first needed, and neither runs or loads anything', async ({
  app,
  record,
  page,
  context,
}) => {
  const requested: string[] = []
  context.on('request', (request) => requested.push(request.url()))
  const session = await record(turn('Plain', 'From $5 to $10.'))
  await app.open(session.id)
  const log = app.transcript
  await expect(log).toContainText('From $5 to $10.')
  expect(requested.filter((url) => /typeset|diagram/.test(url))).toEqual([])

  const bait = `${new URL(page.url()).origin}/bait`
  await session.add(
    turn(
      'שלום, מה קורה?',
      [
        'So $a_1^2$ and\n\\[\n\\frac{a}{b}\n\n- c\n\\]',
        `$$\\href{${bait}}{x}$$ and $\\includegraphics{${bait}.png}$ and $x\\label{root}\\ref{root}$`,
        `\`\`\`mermaid\ngraph LR\n  A[Start] --> B["<img src='${bait}.png' onerror='document.title=1'>"]\n\`\`\``,
        '```mermaid\npie\n  "a": 1\n```',
        '| a |\n|---|\n| one<br>two |',
        'Cited[^1].',
        'זה **עובד**.',
        '- פריט',
        '1. one\n```\ncode\n```\n2. two',
        '[^1]: The source.',
      ].join('\n\n'),
    ),
  )
  await expect(log.locator('math mfrac')).toHaveText('ab')
  await expect(log.locator('math msubsup')).toHaveText('a12')
  const drawing = log.getByRole('group', { name: 'Diagram' }).locator('img')
  await expect.poll(() => drawing.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(200)
  await expect(log).toContainText(/"a": 1\s*Weft cannot draw this diagram/)
  await app.button('Source of the diagram').click()
  await expect(log).toContainText('A[Start]')
  await expect(log.locator('[href], math [id], script')).toHaveCount(0)
  expect(requested.filter((url) => url.includes('bait') && !url.startsWith('data:'))).toEqual([])

  expect(await log.getByRole('cell').innerText()).toBe('one\ntwo')
  await expect(log.locator('sup')).toHaveText(['[1]', '[1]'])
  await expect(log.locator('p', { hasText: 'עובד' })).toHaveCSS('direction', 'rtl')
  await expect(log.locator('li', { hasText: 'פריט' })).toHaveCSS('direction', 'rtl')
  const [first, second] = await log
    .locator('ol > li')
    .evaluateAll((all) => all.map((item) => item.getBoundingClientRect().x))
  expect(second).toBe(first)
  await app.expectAccessible()
})

test('a path in an answer or in output opens the viewer at its line', async ({ app, weft, record, page }) => {
  writeFileSync(join(weft.project, 'a.ts'), times(9, (at) => `step(${at + 1})\n`).join(''))
  const failure = command('tests', 'npm test', `at run (${weft.project}/a.ts:6:1)\nfailed`)
  await app.open(
    (await record([prompt('Where?'), ...failure, ...answer('In [this](a.ts#L3), `a.ts:4` and ./a.ts:5.'), finish])).id,
  )
  await app.button('npm test').click()
  const marked = page.getByRole('group', { name: /^File / }).locator('[aria-current]')
  await app.transcript.getByRole('link', { name: 'this' }).press('Enter')
  await expect(marked).toContainText('step(3)')
  for (const line of [4, 5, 6]) {
    await app.transcript.getByRole('link', { name: `a.ts:${line}` }).click()
    await expect(marked).toContainText(`step(${line})`)
  }
})
