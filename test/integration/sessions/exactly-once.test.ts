import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { script } from '../../support/scripted-agent.ts'
import { withAgent } from './setup.ts'

const SEEDS = (process.env.SEEDS ?? '1,6').split(',').map(Number)
const STEPS = 60
const KILLS = 2

function randomFrom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0
  return (below: number) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below)
}

const numberOf = (text: string) => Number(/^Prompt (\d+)/.exec(text)?.[1])
const ascending = (numbers: number[]) => numbers.toSorted((a, b) => a - b)

test.concurrent.each(SEEDS)(
  'under Stop, Resume, kills and a second process, each accepted prompt runs once or is held, in order (seed %i)',
  async (seed) => {
    await using weft = withAgent()
    const random = randomFrom(seed)
    const clients = await Promise.all([Client.start(weft), Client.start(weft)])
    const { id } = await clients[0].session('mine', weft.project)
    const accepted: number[] = []
    /** A prompt may be overtaken only while it is held, so these are the pairs that may run out of order. */
    const overtaken = new Set<string>()
    let kills = 0

    for (let step = 0; step < STEPS; step++) {
      const which = Number(random(4) === 0)
      const session = clients[which]!.at(id)
      const unlessElsewhere = (error: any) => expect(error.kind).toBe('elsewhere')
      const action = random(20)
      if (action < 10) {
        const text = `Prompt ${step}\n${script({ say: 'On it' }, { sleep: random(3) * 40 })}`
        await session.send(text).then(async () => {
          accepted.push(step)
          const { queue } = await session.state()
          for (const { preview, state } of queue) if (state === 'held') overtaken.add(`${numberOf(preview)}<${step}`)
        }, unlessElsewhere)
      } else if (action < 12) await session.call('sessions.stop')
      else if (action < 15) await session.call('sessions.resumeQueue').catch(unlessElsewhere)
      else if (action < 19 || kills++ >= KILLS) await sleep(random(150))
      else {
        await clients[which]!.server.stop('SIGKILL')
        clients[which] = await Client.start(weft)
      }
    }

    const session = clients[0].at(id)
    const { queue } = await session.until('idle')
    const held: number[] = queue.map(({ preview }: any) => numberOf(preview))
    const ran = (await session.prompts()).map(numberOf)
    expect(queue.filter(({ state }: any) => state !== 'held')).toEqual([])
    expect(ascending([...ran, ...held])).toEqual(accepted)
    expect(held).toEqual(ascending(held))
    expect(ran.length).toBeGreaterThan(3)
    for (const [place, later] of ran.entries()) {
      const passed = ran.slice(place).filter((earlier) => earlier < later && !overtaken.has(`${earlier}<${later}`))
      expect(passed, `prompts that ${later} ran ahead of`).toEqual([])
    }

    await session.call('sessions.resumeQueue')
    await session.until('idle')
    const all = [...ran, ...held]
    expect((await session.prompts()).map(numberOf)).toEqual(all)
    // A kill or a Stop may fall between the journal and the agent, but nothing reaches the agent twice.
    const heard = weft.prompts().map((blocks) => numberOf(blocks.at(-1)!))
    expect(heard).toEqual(all.filter((number) => heard.includes(number)))
  },
  60_000,
)
