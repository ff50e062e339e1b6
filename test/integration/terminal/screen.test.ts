import { Effect, Exit, Scope } from 'effect'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import type { TerminalEvent } from '../../../common/terminal.ts'
import { inShell, startOnPty } from '../../../main/processes/index.ts'
import { Screen } from '../../../main/terminal/screen.ts'

const SIZE = { columns: 120, rows: 10 }
const LINES = 20_000
const FLOOD = `seq -f %099.0f ${LINES}`

afterEach(() => vi.restoreAllMocks())

/** Runs a line on a terminal with one viewer, which draws only when it is told to. */
async function watched(line: string) {
  const screen = new Screen(SIZE)
  const events: TerminalEvent[] = []
  screen.watch('viewer', (event) => events.push(event))
  const scope = Scope.makeUnsafe()
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)))
  const plan = { purpose: 'terminal', ...inShell(line), env: { PATH: '/usr/bin:/bin' } } as const
  screen.connect(await Effect.runPromise(Scope.provide(startOnPty(plan, SIZE, screen), scope)))

  const received = () => events.map((event) => ('text' in event ? event.text : '')).join('')
  let drawn = 0
  function draw() {
    const { length } = received()
    screen.drawn('viewer', length - drawn)
    drawn = length
    return events.at(-1)
  }
  return { screen, events, received, draw }
}

describe.skipIf(process.platform === 'win32')('a terminal’s screen', () => {
  test('holds a program back for a slow viewer, and loses nothing when the program then exits', async () => {
    const { received, draw } = await watched(`${FLOOD}; exit 7`)
    await expect.poll(() => received().length).toBeGreaterThan(512 * 1024)
    expect(received().length).toBeLessThan(LINES * 75)
    await expect.poll(draw).toEqual({ type: 'exit', status: 7 })
    expect(received().trim().split('\r\n').map(Number)).toEqual(Array.from({ length: LINES }, (_, at) => at + 1))
  })

  test('lets the program go on past a frozen viewer, which gets the screen afresh when it wakes', async () => {
    const { screen, events, received, draw } = await watched(`${FLOOD}; echo the end`)
    await expect.poll(() => received().length).toBeGreaterThan(512 * 1024)
    const now = performance.now.bind(performance)
    vi.spyOn(performance, 'now').mockImplementation(() => now() + 6000)

    const look = () => {
      let last: TerminalEvent | undefined
      screen.watch('another', (event) => (last = event))()
      return last?.type
    }
    await expect.poll(look, { interval: 300 }).toBe('exit')
    expect(received()).not.toContain('the end')
    draw()
    expect(events.slice(-2)).toMatchObject([
      { type: 'screen', text: expect.stringContaining('the end') },
      { type: 'exit' },
    ])
  })

  test('answers a program that asks where the cursor is while no window watches', async () => {
    const { screen, received } = await watched(`read go; stty raw -echo; printf '\\033[6n'; head -c 6 | tr -d '\\033'`)
    screen.watch('viewer', () => {})()
    screen.type('\r')
    let shown = received()
    await expect
      .poll(() => (screen.watch('late', (event) => 'text' in event && (shown = event.text))(), shown))
      .toContain('[2;1R')
  })
})
