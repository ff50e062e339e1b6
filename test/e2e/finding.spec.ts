import fc from 'fast-check'
import type { Part, TranscriptUpdate } from '../../common/transcript/index.ts'
import { answer, command, finish, prompt } from '../integration/history/parts.ts'
import { times } from '../support/load-agent/writer.ts'
import { currentMatch, markedWords } from '../support/marks.ts'
import { test } from '../support/recording.ts'
import { expect } from '../support/window.ts'

const lines = (count: number, word = 'line') => times(count, (at) => `${word} ${at} of the filler\n`).join('')
const paragraphs = (count: number) =>
  times(count, (at) => `Paragraph **${at}** of [filler](https://example.com).\n\n`).join('')
const update = (update: TranscriptUpdate): Part[] => [{ type: 'update', update }]
const tool = (toolCallId: string, input: object): Part[] => [
  { type: 'tool-input-available', toolCallId, toolName: 'tool', detail: { kind: 'other' }, ...input },
  { type: 'tool-output-available', toolCallId },
]
const edit = (id: string, ...diffs: [oldText: string, newText: string][]) =>
  tool(id, {
    detail: { kind: 'edit', diffs: diffs.map(([oldText, newText], at) => ({ path: `f${at}.txt`, oldText, newText })) },
  })
const changed = (path: string, added: string) => ({
  path,
  status: 'added' as const,
  added: 1,
  removed: 0,
  patch: `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${added.split('\n').length} @@\n${added.replace(/^/gm, '+')}\n`,
})

/** Ways to bury matches. `next` gives "okapi" and a number of its own, and `size` scales what lies around it. */
const places: Record<string, (next: () => string, size: number, id: string) => Part[]> = {
  'a long prompt': (next, size) => [prompt(`${lines(size)}${next()}\n${lines(size)}`)],
  'a long answer': (next, size) =>
    answer(`**${next()}**\n\n${paragraphs(3 * size)}_${next()}_\n\n${paragraphs(3 * size)}`),
  'a word across bold': (next) => answer(`The ${next().replace('ka', '**ka**')} flag`),
  'a table and code': (next, size) =>
    answer(
      `|a|b|c|d|e|\n|-|-|-|-|-|\n|${'wide'.repeat(40)}|2|3|4|${next()}|\n\n\`\`\`js\n${lines(2 * size)}${next()}\n${lines(200)}\`\`\``,
    ),
  "a link's address and a formula": (next) => answer(`[${next()}](https://example.com/${next()}) and $x_{${next()}}$`),
  reasoning: (next, size, id) => [
    { type: 'reasoning-delta', id, delta: `${paragraphs(size)}${next()}` },
    { type: 'reasoning-end', id },
  ],
  'a command and its output': (next, _, id) =>
    command(id, `grep -rn ${next()}`, `a:1:${next()}\nb:2:\x1b[31m${next()}\x1b[0m\n`),
  'long output': (next, size, id) =>
    command(
      id,
      'make',
      `${lines(size)}${next()}\n`,
      lines(4500),
      `${next()}\n${lines(4500)}`,
      `${next()}\n${lines(size)}`,
    ),
  'the ninth diff': (next, size, id) =>
    edit(id, ...times(8, (): [string, string] => ['a', 'b']), [
      `${next()}\n${lines(size)}`,
      `${lines(size)}${next()}\n`,
    ]),
  'an unchanged line': (next, size, id) => {
    const kept = `${lines(2 * size)}${next()}\n${lines(200, 'more')}`
    return edit(id, [`old\n${kept}`, `new\n${kept}`])
  },
  'the 51st changed file': (next, size) => [
    {
      type: 'changes',
      files: [
        ...times(50, (at) => changed(`f${at}.txt`, 'x')),
        changed(`${next()}.txt`, `${lines(2 * size)}${next()}\n${lines(200)}end`),
      ],
    },
  ],
  "a call's title and input": (next, _, id) => tool(id, { title: `Ask ${next()}`, input: { text: `one\n${next()}` } }),
  'a plan and a sub-agent': (next, _, id) => [
    ...update({ kind: 'plan', id, entries: [{ content: `Find ${next()}`, status: 'completed' }] }),
    ...update({ kind: 'subagent', id, title: 'Scout', thoughts: `Is it ${next()}?`, text: `It is ${next()}.` }),
  ],
}

/** Every place once, in any order and size, among calls that fold when their turn ends. */
const sessions = fc
  .tuple(
    fc.shuffledSubarray(Object.values(places), { minLength: Object.keys(places).length }),
    fc.infiniteStream(fc.record({ size: fc.integer({ min: 1, max: 120 }), calls: fc.nat(40), ends: fc.boolean() })),
  )
  .map(([order, choices]) => {
    let count = 0
    const next = () => `okapi${100 + count++}`
    const parts = order.flatMap((place, at) => {
      const { size, calls, ends } = choices.next().value
      const routine = times(calls, (call) => command(`${at}.${call}`, 'ls')).flat()
      return [prompt(`Turn ${at}`), ...routine, ...place(next, size, `${at}`), ...(ends ? [finish] : [])]
    })
    return { parts, words: times(count, (at) => `okapi${100 + at}`) }
  })

const seed = Number(process.env.SEED ?? 1)
const [{ parts, words }] = fc.sample(sessions, { seed, numRuns: 1 })

test('each Find step and each search hit ends with its own match marked and in view', async ({ app, record, page }) => {
  test.slow()
  await app.open((await record(parts)).id)
  await expect(app.transcript.locator('[data-item]').first()).toBeAttached()
  const poll = { intervals: [30] }

  await page.keyboard.press('ControlOrMeta+F')
  const find = page.getByRole('group', { name: 'Find' })
  await find.locator('input').fill('okapi')
  for (const [at, word] of [...words.entries()].toReversed()) {
    await expect(find.getByRole('status')).toHaveText(`${at + 1} of ${words.length}`)
    await expect.poll(() => currentMatch(page, 3), poll).toBe(word)
    await page.keyboard.press('Enter')
  }
  await page.keyboard.press('Escape')

  for (const word of words) {
    await page.keyboard.press('ControlOrMeta+Shift+F')
    await page.getByRole('searchbox').fill(word)
    await page.keyboard.press('Enter')
    await expect.poll(() => currentMatch(page), poll).toBe(word)
  }
})

test('a hit lands where its snippet is, with every word marked', async ({ app, record, page }) => {
  await record([
    prompt('Which?'),
    ...answer(`We support any port.\n\n${paragraphs(80)}Use **port** \`8443\` for it.\n\n${paragraphs(80)}`),
    finish,
  ])
  await app.open()
  await app.button('History').click()
  await page.getByRole('searchbox').fill('port 8443')
  await expect(page.getByRole('group', { name: 'Search results' })).toContainText('of filler. Use port 8443 for it.')
  await page.keyboard.press('Enter')
  await expect.poll(() => currentMatch(page, 5)).toBe('port 8443')
  await expect.poll(() => markedWords(page)).toEqual(['port', 'port', '8443'])
})
