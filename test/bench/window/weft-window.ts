import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { lastWord, loadAgent } from '../../support/load-agent.ts'
import { stop, Weft } from '../../support/weft.ts'
import type { Question } from './main-probe.ts'
import { launchPage } from './timed-page.ts'

export const loadWeft = () => new Weft({ agents: { load: loadAgent } })

/** Records a session with the load agent, and gives its id and the word that it ends with. */
export async function recordSession(weft: Weft, prompt = 'hello') {
  return { id: (await weft.run('--agent', 'load', prompt)).id, word: lastWord(prompt) }
}

/** `weft serve` and a window on it. */
export async function openWindow(weft: Weft) {
  const { url, child } = await weft.serve({ NODE_OPTIONS: `--import=${import.meta.resolve('./main-probe.ts')}` })
  const answers = createInterface({ input: child.stdout })
  const timed = await launchPage()
  const { page } = timed
  await timed.goto(url)
  await page.evaluate(() => probe.usable)
  await timed.settle()

  return {
    ...timed,
    async askMain(question: Question) {
      child.stdin.write(`${question}\n`)
      return Number((await once(answers, 'line'))[0])
    },
    /** Opens a session by a click on a link to it. */
    async openSession({ id, word }: { id: string; word: string }) {
      await page.evaluate((href) => {
        const link = Object.assign(document.createElement('a'), {
          href,
          onclick: () => void setTimeout(() => link.remove()),
        })
        link.style.cssText = 'position: fixed; inset: 0 auto auto 0; padding: 10px; z-index: 9999'
        document.body.append(link)
      }, `#/session/${id}`)
      return timed.time(word, () => page.mouse.click(5, 5))
    },
    async [Symbol.asyncDispose]() {
      await timed[Symbol.asyncDispose]()
      await stop(child)
    },
  }
}

export type WeftWindow = Awaited<ReturnType<typeof openWindow>>
