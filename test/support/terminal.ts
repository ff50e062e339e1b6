import { expect, type Page } from '@playwright/test'

/** Drives the terminal that is on screen, in the browser or the desktop app. */
export class TerminalPane {
  readonly page: Page

  private constructor(page: Page) {
    this.page = page
  }

  static async open(page: Page) {
    await page.keyboard.press('Control+Backquote')
    return new TerminalPane(page)
  }

  get screen() {
    return this.page.getByRole('group', { name: 'Terminal', exact: true }).locator('.xterm-rows')
  }

  get input() {
    return this.page.getByRole('textbox', { name: 'Terminal input' })
  }

  /** Waits for the shell's prompt, and types a line. */
  async run(line: string) {
    await expect(this.input).toBeFocused()
    await expect(this.screen).toContainText(/[$#%>]\s*$/)
    await this.page.keyboard.type(`${line}\n`)
  }

  async runTopThroughResizeAndReload(makeTaller: () => Promise<unknown>) {
    const rows = this.screen.locator('> div')
    await this.run('top -d 60')
    await expect(this.screen).toContainText(/PID\s+USER/)
    const before = await rows.count()
    await makeTaller()
    await expect.poll(() => rows.count()).toBeGreaterThan(before)
    await this.page.reload()
    await expect(this.screen).toContainText(/PID\s+USER/)
    await this.input.focus()
    await this.page.keyboard.press('q')
    await this.run('echo "has $(stty size)"')
    await expect(this.screen).toContainText(`has ${await rows.count()} `)
  }
}
