import { expect, test } from 'vitest'
import { baseName, formatBytes, formatCost, formatDuration } from '../../../renderer/ui/format.ts'

test('durations round without showing 60 seconds', () => {
  expect([400, 999, 59_600, 185_000, 3_720_000].map(formatDuration)).toEqual(['0.4s', '1s', '1m 0s', '3m 5s', '1h 2m'])
})

test('sizes use decimal units', () => {
  expect([0, 512, 1500, 20_000_000].map(formatBytes)).toEqual(['0 B', '512 B', '1.5 kB', '20 MB'])
})

test('a cost shows small amounts, and takes any unit that an agent names', () => {
  expect(formatCost({ amount: 0.0042, currency: 'USD' })).toBe('$0.0042')
  expect(formatCost({ amount: 3, currency: 'credits' })).toBe('3.00 credits')
})

test('the name of a folder is found on any platform', () => {
  expect(['/home/me/app/', 'C:\\work\\app', '/'].map(baseName)).toEqual(['app', 'app', '/'])
})
