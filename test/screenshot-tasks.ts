// Takes the pictures of the overview and of a review: the real app and the real bundled agents, on a scripted model.
import { chromium, expect as strictExpect } from '@playwright/test'
import { launchOptions } from './support/browser.ts'
import { startMock, type Step } from './support/mock-model.ts'
import { Repository } from './support/repository.ts'
import { Weft } from './support/weft.ts'
import { App } from './support/window.ts'

const expect = strictExpect.configure({ timeout: 90_000 })
const CART = `import { priceOf } from './catalogue.js'

const SHIPPING = 4.9

/** What the customer pays. */
export function total(items) {
  const sum = items.reduce((all, item) => all + priceOf(item), 0)
  return sum + SHIPPING
}

export function count(items) {
  return items.length
}
`
const read: Step = { tool: 'read', path: 'src/cart.js' }
const change = (from: string, to: string, text = 'Done.'): Step[] => [
  read,
  { tool: 'edit', path: 'src/cart.js', from, to },
  { text },
]
const add = (path: string, lines: number): Step[] => [
  { tool: 'write', path, body: 'A line.\n'.repeat(lines) },
  { text: 'Done.' },
]
const comment = 'An empty cart now costs 4.90. Return 0 when there are no items.'

const plans: Record<string, Step[]> = {
  'Review these changes': [
    { calls: [{ name: 'comment_on_changes', args: { comments: [{ path: 'src/cart.js', line: 8, comment }] } }] },
    { text: 'One finding.' },
  ],
  'Write down how to release': add('RELEASING.md', 24),
  'Ship for free from 50 euros': change(
    'sum + SHIPPING',
    'sum >= 50 ? sum : sum + SHIPPING',
    'Shipping is now free from a sum of 50.',
  ),
  'Round the total to cents': change('sum + SHIPPING', 'Math.round((sum + SHIPPING) * 100) / 100'),
  'Translate the checkout into German': add('locales/de.txt', 61),
  'Move the catalogue to SQLite': [{ text: 'Looking around.', hold: new Promise(() => {}) }],
}
const mock = await startMock({
  dir: '/',
  aside: ({ prompts, step }) =>
    Object.entries(plans).find(([words]) => prompts.at(-1)?.includes(words))?.[1][step] ?? { text: 'Done.' },
})

await using weft = new Weft()
Object.assign(weft.env, mock.env)
const project = Repository.create(`${weft.home}/shop`, { 'src/cart.js': CART, 'package.json': '{ "type": "module" }' })
weft.writeSettings({
  models: { local: mock.model },
  projects: { [project.root]: { setup: '', check: 'node --check src/cart.js', checkAfterTurn: 'run' } },
})
const [, first = '', ...others] = Object.keys(plans)
await weft.run('--agent', 'coder', '--cwd', project.root, '--worktree', '--land', first)

const browser = await chromium.launch(launchOptions)
const page = await browser.newPage({ viewport: { width: 1240, height: 740 }, deviceScaleFactor: 1.5 })
const app = new App(page, weft)
await app.open()
await page.getByRole('button', { name: 'Tasks' }).click()
for (const prompt of others) {
  await page.getByRole('textbox', { name: 'New task' }).fill(prompt)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('row', { name: prompt }).first()).toBeVisible()
}
await expect(page.getByRole('region', { name: 'Ready' }).getByText('Passed')).toHaveCount(3)
await page
  .getByRole('row', { name: /^Select Ship/ })
  .getByRole('button', { name: 'Task actions' })
  .click()
await page.getByRole('menuitem', { name: 'Ask another agent to review…' }).click()
await page.getByRole('dialog').getByRole('button', { name: 'Review' }).click()
await expect(page.getByText('One finding.')).toBeVisible()
await page.getByRole('button', { name: /^Tasks/ }).click()

async function take(name: string, colorScheme: 'light' | 'dark' = 'light') {
  await page.emulateMedia({ colorScheme })
  await page.mouse.move(0, 0)
  await page.waitForTimeout(1500)
  await page.screenshot({ path: `docs/images/${name}-${colorScheme}.png` })
}
await take('overview', 'dark')
await take('overview')
await app.button('Read the review').click()
await take('review')
await browser.close()
await mock.close()
