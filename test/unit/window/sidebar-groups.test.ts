import { expect, test } from 'vitest'
import { groupSessions } from '../../../renderer/sidebar/groups.ts'

const session = (id: string, fields = {}): any => ({
  id,
  title: id,
  project: '/a',
  activity: 'idle',
  createdAt: 1,
  ...fields,
})
const outline = (sessions: any[], tabIds: string[] = []) =>
  groupSessions(sessions, tabIds).map((group) => [group.project, ...group.sessions.map(({ id }) => id)])

test('pinned sessions come first, then projects by their newest session', () => {
  const sessions = [session('busy'), session('new', { project: '/b', createdAt: 2 }), session('pin', { pinned: true })]
  expect(outline(sessions)).toEqual([
    [undefined, 'pin'],
    ['/b', 'new'],
    ['/a', 'busy'],
  ])
})

test('archived and unused sessions are listed only while they have a tab or a turn', () => {
  const sessions = [
    session('archived', { archived: true }),
    session('unused', { title: '' }),
    session('open', { title: '' }),
    session('working', { archived: true, activity: 'working' }),
  ]
  expect(outline(sessions, ['open'])).toEqual([['/a', 'open', 'working']])
})

test('a pinned session with only a draft stays listed when its tab is closed', () => {
  expect(outline([session('draft', { title: '', pinned: true })])).toEqual([[undefined, 'draft']])
})
