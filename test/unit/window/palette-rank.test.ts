import { expect, test } from 'vitest'
import { rank } from '../../../renderer/palette/rank.ts'

const titles = (entries: { title: string }[], query: string) => rank(entries, query).map(({ title }) => title)

test('a match at the start beats one at a word, inside a word, or in the detail', () => {
  const entries = [
    { title: 'Deploy', detail: 'tables' },
    { title: 'Stable sort' },
    { title: 'Close tab' },
    { title: 'Tabs' },
    { title: 'Other' },
  ]
  expect(titles(entries, 'tab')).toEqual(['Tabs', 'Close tab', 'Stable sort', 'Deploy'])
})

test('every word must match, in any order, whatever its case and accents', () => {
  const entries = [{ title: 'Fix the café menu' }, { title: 'Fix the login' }]
  expect(titles(entries, 'CAFE fix')).toEqual(['Fix the café menu'])
})

test('a title that is typed in full comes first', () => {
  expect(titles([{ title: 'Rules of thumb' }, { title: 'Rules' }], 'rules')).toEqual(['Rules', 'Rules of thumb'])
})
