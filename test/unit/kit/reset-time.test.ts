import { expect, test } from 'vitest'
import { resetTimeIn } from '../../../main/kit/wire/reset-time.ts'

const now = Date.parse('2027-12-30T14:00:30.250Z')

test.each([
  ["You've hit your 5-hour limit · resets 3:50pm (UTC)", '2027-12-30T15:50:00Z'],
  ['resets 12am (UTC)', '2027-12-31T00:00:00Z'],
  ['resets 2pm (UTC)', '2027-12-30T14:00:00Z'],
  ['resets 1am (Asia/Tokyo)', '2027-12-30T16:00:00Z'],
  ['resets Jan 2, 9am (America/New_York)', '2028-01-02T14:00:00Z'],
  ['Upgrade, or try again at Jan 5th, 2028 9:05 AM.', '2028-01-05T09:05:00'],
])('the end of a limit is read from "%s"', (message, time) => {
  expect(resetTimeIn(message, now)).toBe(Date.parse(time))
})

test('a message that names no time gives none', () => {
  expect(resetTimeIn('Rate limit reached. Try again later.', now)).toBeUndefined()
})
