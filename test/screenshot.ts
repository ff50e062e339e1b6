// Takes the picture of the window: the real app and the real bundled agents, on a scripted model.
import { execSync } from 'node:child_process'
import { chromium, expect } from '@playwright/test'
import { launchOptions } from './support/browser.ts'
import { shell, startMock, type Step } from './support/mock-model.ts'
import { Weft } from './support/weft.ts'
import { App } from './support/window.ts'

const LOGIN = `export function redirectAfterLogin(request) {
  const url = new URL(request.url)
  return url.searchParams.get('next') ?? '/'
}
`
const TEST = `import assert from 'node:assert'
import { redirectAfterLogin } from './src/login.js'
assert.equal(redirectAfterLogin({ url: 'https://shop.example/login?next=//other.example' }), '/')
console.log('1 test passed')
`
const read: Step = { tool: 'read', path: 'src/login.js' }
const fix: Step[] = [
  { think: 'The target comes straight from the query.', ...read },
  {
    text: 'The `next` parameter is trusted as it is, so a link can send people to any site.',
    tool: 'edit',
    path: 'src/login.js',
    from: `  return url.searchParams.get('next') ?? '/'`,
    to: `  const next = new URL(url.searchParams.get('next') ?? '/', url)\n  return next.origin === url.origin ? next.href : '/'`,
  },
  shell('npm test'),
  {
    text: 'Only addresses on this site are followed now, and the test passes.',
    ...shell('npm test && git commit -am "Keep login redirects on this site"'),
  },
]
const review: Step[] = [
  read,
  {
    text: `## One finding\n\n**Open redirect** in \`redirectAfterLogin\`. Each of these leaves the site:\n
| \`next\` | Goes to |\n|---|---|\n| \`//other.example\` | another host |\n| \`/\\other.example\` | the same, in browsers |\n
Compare origins after parsing, rather than testing the text:\n
\`\`\`js\nconst next = new URL(target, url)\nif (next.origin !== url.origin) return '/'\n\`\`\``,
  },
]

await using weft = new Weft()
const project = `${weft.home}/shop`
const mock = await startMock({
  dir: project,
  aside: ({ tools, step }) => (tools.includes('edit') ? fix : review)[step],
})
Object.assign(weft.env, mock.env)
weft.writeSettings({
  models: { local: mock.model },
  policy: { preset: 'edit', rules: [{ effect: 'allow', command: 'npm test' }] },
  projects: { [project]: { starterRulesOffered: true } },
})
weft.writeFiles({
  'src/login.js': LOGIN,
  'test.js': TEST,
  'package.json': '{ "type": "module", "scripts": { "test": "node test.js" } }',
})
execSync(
  `git init -q && git add . && git -c user.name=Weft -c user.email=weft@localhost commit -qm Start && cp -r . '${project}'`,
  { cwd: weft.project },
)
await weft.run('--agent', 'tour', '--preset', 'full', 'Show me around')

const browser = await chromium.launch(launchOptions)
const page = await browser.newPage({ viewport: { width: 1360, height: 780 }, deviceScaleFactor: 1.5 })
const app = new App(page, weft)
await app.open()
await app.newSession('Reviewer', project)
await app.send('Review the login redirect')
await expect(app.transcript).toContainText('Compare origins', { timeout: 60_000 })
await app.newSession('Coder', project)
await app.send('Fix the login redirect, and commit')
await app.button('Allow').waitFor({ timeout: 60_000 })
await page.keyboard.press('Control+\\')
await expect(page.getByText('Compare origins')).toBeVisible()
await page.waitForTimeout(1500)
await page.screenshot({ path: 'docs/images/window-light.png' })
await browser.close()
await mock.close()
