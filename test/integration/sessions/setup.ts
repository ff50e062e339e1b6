import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Flags, script, scriptedAgent } from '../../support/scripted-agent.ts'
import { jsonLines, Weft } from '../../support/weft.ts'

export const WAIT = script({ say: 'Waiting' }, { waitForCancel: true })

/** A Weft with the scripted agent as `mine`, and what that agent has been sent. */
export function withAgent(flags: Flags = {}) {
  const weft = new Weft()
  const log = join(weft.scratch, 'received.jsonl')
  const settings = { agents: { mine: scriptedAgent({ store: weft.home, log, ...flags }) } }
  weft.writeSettings(settings)
  const received = (method: string) =>
    jsonLines(existsSync(log) ? readFileSync(log, 'utf8') : '').flatMap((message) =>
      message.method === method ? [message.params] : [],
    )
  /** The texts of each prompt's blocks. */
  const prompts = (): string[][] => received('session/prompt').map(({ prompt }) => prompt.map(({ text }: any) => text))
  return Object.assign(weft, { settings, received, prompts })
}
