import { expect, test } from 'vitest'
import { parsePs, parseWindowsQuery } from '../../../main/processes/system/process-table.ts'
import { ProcessTree } from '../../../main/processes/system/process-tree.ts'

const entry = (pid: number, parent: number, leader: number, stamp = 'first') => ({
  pid,
  parent,
  leader,
  stamp,
  startedAt: 0,
})
const pids = (entries: { pid: number }[]) => entries.map(({ pid }) => pid).sort((a, b) => a - b)
const bystanders = [entry(1, 0, 1), entry(5, 1, 5)]

test('a tree keeps its orphans, and the later members of their sessions', () => {
  const tree = new ProcessTree(10)
  expect(pids(tree.membersIn([...bystanders, entry(12, 11, 12), entry(10, 5, 10), entry(11, 10, 10)]))).toEqual([
    10, 11, 12,
  ])
  expect(pids(tree.membersIn([...bystanders, entry(11, 1, 10), entry(13, 1, 12), entry(14, 1, 10)]))).toEqual([
    11, 13, 14,
  ])
})

test('a tree leaves alone the processes that took over its pids', () => {
  const tree = new ProcessTree(10)
  tree.membersIn([...bystanders, entry(10, 5, 10), entry(12, 10, 12)], 0)
  expect(
    tree.membersIn([...bystanders, entry(10, 5, 10, 'second'), entry(11, 10, 10), entry(13, 1, 12)], 3_600_000),
  ).toEqual([])
})

test('a root that leads no session does not claim the session that it is in', () => {
  const tree = new ProcessTree(10)
  const table = [entry(10, 1, 7), entry(8, 1, 7)]
  tree.membersIn(table)
  expect(pids(tree.membersIn(table))).toEqual([10])
})

test('on Windows a child is known by its parent and by starting after it', () => {
  const tree = new ProcessTree(10)
  expect(pids(tree.membersIn(parseWindowsQuery('4 0 1\r\n10 4 500\r\n11 10 600\r\n20 10 100\r\n')))).toEqual([10, 11])
  expect(pids(tree.membersIn(parseWindowsQuery('4 0 1\r\n12 11 700\r\n20 10 100\r\n')))).toEqual([12])
})

test('zombies in a listing of ps do not count', () => {
  const listing =
    '   10     1    10 Ss   Sat Jan  2 12:00:00 2027    \n   11    10    10 Z+   Sat Jan  2 12:00:01 2027\n'
  expect(parsePs(listing)).toMatchObject([{ pid: 10, parent: 1, leader: 10, startedAt: Date.UTC(2027, 0, 2, 12) }])
})
