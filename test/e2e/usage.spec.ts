import type { Part } from '../../common/transcript/index.ts'
import { prompt, turn } from '../integration/history/parts.ts'
import { addSessions } from '../integration/history/store.ts'
import { expect, test } from '../support/window.ts'

const DAY = 86_400_000
const spending = (totalTokens: number): Part[] => [
  prompt('Go'),
  { type: 'finish', id: 'turn', finishReason: 'end_turn', usage: { totalTokens } },
]

test('usage is a chart and a table by agent, project, model and day, in which unknown is not zero', async ({
  app,
  weft,
  page,
}) => {
  await addSessions(
    weft.data,
    [spending(1000), { updatedAt: Date.now() - 10 * DAY }],
    [spending(500), { updatedAt: Date.now() - DAY, project: '/projects/docs' }],
    [turn('Hello', 'Hello'), { agent: 'quiet', updatedAt: Date.now() - DAY }],
  )
  await app.open()
  await app.button('History').click()
  await app.button('Usage').click()
  const cells = (name: string) => page.getByRole('row', { name }).getByRole('cell')
  await expect(cells('Coder')).toHaveText(['2', '1.5K', 'Unknown', /s$/])
  await expect(cells('quiet')).toHaveText(['1', 'Unknown', 'Unknown', /s$/])
  await expect(cells('Total')).toHaveText(['3', '≥ 1.5K', 'Unknown', /s$/])
  await expect(page.getByRole('img', { name: /^Tokens by day/ })).toBeVisible()
  await app.expectAccessible()

  await page.getByRole('radio', { name: 'Agent' }).press('ArrowLeft')
  await expect(cells('docs').nth(1)).toHaveText('500')
  await page.getByRole('radio', { name: '30 days' }).press('ArrowLeft')
  await expect(cells('Total').nth(1)).toHaveText('≥ 500')
  await addSessions(weft.data, [spending(200), { updatedAt: Date.now() }])
  await expect(cells('Total').nth(1)).toHaveText('≥ 700')
})
