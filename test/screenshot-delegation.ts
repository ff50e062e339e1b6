// Takes the picture of docs/delegation.md: the real app and the real Coder, on a scripted model.
import { chromium, expect } from '@playwright/test'
import { launchOptions } from './support/browser.ts'
import { startMock, type Step } from './support/mock-model.ts'
import { Repository } from './support/repository.ts'
import { Weft } from './support/weft.ts'
import { App } from './support/window.ts'

const ASK = 'Have @coder write the CSV parser and its tests side by side, then put the two together'
const [PARSER, TESTS] = ['Write a CSV parser in src/csv.js', 'Write tests for quoted and empty fields']
const start = (prompt: string) => ({ name: 'start_task', args: { agent: 'coder', prompt } })
const write = (path: string, lines: number): Step => ({ tool: 'write', path, body: '// …\n'.repeat(lines) })
const scripts: [string, Step[]][] = [
  [
    ASK,
    [
      { text: 'The two parts are independent, so each gets a task.', calls: [start(PARSER)] },
      { calls: [start(TESTS)] },
      {
        text: 'Both are under way. I will take their work when they finish.',
        calls: [{ name: 'wait_for_tasks', args: {} }],
      },
    ],
  ],
  [PARSER, [write('src/csv.js', 48), { text: 'The parser is written.' }]],
  [TESTS, [write('test/csv.test.js', 31), { text: 'Now the', hold: new Promise(() => {}) }]],
]

await using weft = new Weft()
const project = Repository.create(`${weft.home}/shop`, { 'package.json': '{}' }).root
const mock = await startMock({
  dir: project,
  aside: ({ prompts, step }) => scripts.find(([prompt]) => prompts.join().includes(prompt))![1][step]!,
})
Object.assign(weft.env, mock.env)
weft.writeSettings({
  models: { local: mock.model },
  policy: { preset: 'edit' },
  projects: { [project]: { starterRulesOffered: true, check: 'true', checkAfterTurn: 'run' } },
})

const browser = await chromium.launch(launchOptions)
const page = await browser.newPage({ viewport: { width: 1100, height: 640 }, deviceScaleFactor: 1.5 })
const app = new App(page, weft)
await app.open()
await app.newSession('Coder', project)
await app.send(ASK)
await app.button('Allow').click()
await expect(app.transcript).toContainText('Check: passed', { timeout: 30_000 })
await expect(app.transcript).toContainText('Both are under way')
await page.mouse.move(0, 0)
await page.screenshot({ path: 'docs/images/delegation.png', animations: 'disabled' })
await browser.close()
await mock.close()
