import { expect, test } from 'vitest'
import type { Task } from '../../../common/tasks.ts'
import { arrange, type Branch } from '../../../renderer/tasks/arrange.ts'

let made = 0
const task = (id: string, fields: Partial<Task>) =>
  ({ id, state: 'ready', next: 'land', createdAt: ++made, updatedAt: made, ...fields }) as Task
const outline = ({ key, children }: Branch): unknown => (children.length > 0 ? { [key]: children.map(outline) } : key)
const sectionsOf = (...tasks: Task[]) =>
  arrange(tasks.toReversed()).map(([section, branches]) => [section, ...branches.map(outline)])

test('what needs the user comes first, work in flight in the order that it began, and finished work latest first', () => {
  expect(
    sectionsOf(
      task('old', { state: 'landed', next: 'none' }),
      task('new', { state: 'discarded', next: 'none' }),
      task('busy', { state: 'working', next: 'none' }),
      task('parked', { state: 'waiting', next: 'none' }),
      task('first', {}),
      task('second', {}),
      task('refused', { problem: { message: 'The hook refused.' } }),
      task('asking', { state: 'waiting', next: 'answer' }),
    ),
  ).toEqual([
    ['needs-you', 'refused', 'asking'],
    ['ready', 'first', 'second'],
    ['under-way', 'busy', 'parked'],
    ['done', 'new', 'old'],
  ])
})

test('runs and delegated tasks nest, in the section of the most pressing among them', () => {
  expect(
    sectionsOf(
      task('lead', { state: 'working', next: 'none' }),
      task('child', { parent: 'lead', state: 'waiting', next: 'answer' }),
      task('other lead', { state: 'working', next: 'none' }),
      task('finished child', { parent: 'other lead' }),
      task('run 1', { group: 'race', state: 'working', next: 'none' }),
      task('run 2', { group: 'race' }),
      task('orphan', { parent: 'deleted', next: 'mend' }),
    ),
  ).toEqual([
    ['needs-you', { lead: ['child'] }, 'orphan'],
    ['ready', { race: ['run 1', 'run 2'] }],
    ['under-way', { 'other lead': ['finished child'] }],
  ])
})
