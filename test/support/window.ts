import { AxeBuilder } from '@axe-core/playwright'
import { test as base, expect, type Page } from '@playwright/test'
import { Weft } from './weft.ts'

export { expect }

const COLOUR_RULES = ['color-contrast', 'link-in-text-block']

/** Drives the window of a `weft serve` through its accessible names. */
export class App {
  readonly page: Page
  readonly weft: Weft
  server?: Awaited<ReturnType<Weft['serve']>>

  constructor(page: Page, weft: Weft) {
    this.page = page
    this.weft = weft
  }

  get transcript() {
    return this.page.getByRole('log', { name: 'Transcript' })
  }

  get composer() {
    return this.page.getByRole('textbox', { name: 'Message', exact: true })
  }

  button(name: string) {
    return this.page.getByRole('button', { name, exact: true })
  }

  /** Starts the server if need be and shows the window, at a session if one is given. */
  async open(sessionId?: string) {
    this.server ??= await this.weft.serve()
    await this.page.goto(sessionId ? `${this.server.url}#/session/${sessionId}` : this.server.url)
  }

  async quit(signal?: NodeJS.Signals) {
    await this.server?.stop(signal)
    this.server = undefined
    await this.page.goto('about:blank')
  }

  async newSession(agentName: string, folder?: string) {
    await this.button('New session').first().click()
    const dialog = this.page.getByRole('dialog', { name: 'New session' })
    await dialog.getByRole('radio', { name: agentName }).check()
    if (folder)
      await dialog
        .getByRole('textbox', { name: 'Folder' })
        .or(dialog.getByRole('combobox', { name: 'Folder' }))
        .fill(folder)
    await dialog.getByRole('button', { name: 'Start' }).click()
    await expect(dialog).toBeHidden()
  }

  async send(text: string) {
    await this.composer.fill(text)
    await this.composer.press('Enter')
  }

  /** Runs axe on what is on screen, in both themes. They differ in colour alone, so one gets only those rules. */
  async expectAccessible() {
    for (const colorScheme of ['dark', 'light'] as const) {
      await this.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
      // Left to itself, it sends the page a megabyte of script twice for every run.
      const axeSource = (await this.page.evaluate(() => 'axe' in window)) ? ';' : undefined
      const axe = new AxeBuilder({ page: this.page, axeSource })
        .setLegacyMode()
        .options({ resultTypes: ['violations'] })
      const { violations } = await (colorScheme === 'dark' ? axe.withRules(COLOUR_RULES) : axe).analyze()
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
      )
      expect(found, `in the ${colorScheme} theme`).toEqual([])
    }
  }
}

/** Every test fails on an uncaught error in the page, or a breach of its content security policy. */
export const test = base.extend<{ weft: Weft; app: App }>({
  weft: async ({}, use) => {
    const weft = new Weft()
    await use(weft)
    await weft.dispose()
  },
  app: async ({ page, weft }, use, { title }) => {
    const errors: string[] = []
    page.on('pageerror', (error) => errors.push(error.stack || `${error.name}: ${error.message}`))
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()))
    await use(new App(page, weft))
    if (base.info().status !== 'passed') {
      console.error(`The page when "${title}" failed:\n${await page.locator('body').ariaSnapshot().catch(String)}`)
    }
    await page.close()
    expect(errors).toEqual([])
  },
})
