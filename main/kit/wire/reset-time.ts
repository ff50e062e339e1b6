const RESET =
  /(?:resets|try again)(?: at)? (?:(?<month>[a-z]{3}) (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?:at )?(?:\d{4},? )?)?(?<hour>\d{1,2})(?::(?<minute>\d\d))? ?(?<half>[ap])m(?: \((?<zone>[\w/+-]+)\))?/i
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')
/** Messages leave out the seconds, so a time that has only just passed does not mean tomorrow. */
const GRACE_MS = 5 * 60_000

/** How far the clocks of a time zone are ahead of this machine's. */
function leadOf(timeZone: string | undefined, now: number): number {
  try {
    return Date.parse(new Date(now).toLocaleString('en-US', { timeZone })) - new Date(now).setMilliseconds(0)
  } catch {
    return 0
  }
}

/** When a limit ends, from words such as "resets 3:50pm (UTC)" or "try again at Jan 5th, 2027 9:00 AM". */
export function resetTimeIn(message: string, now = Date.now()): number | undefined {
  const { month, day, hour, minute = 0, half, zone } = RESET.exec(message)?.groups ?? {}
  if (!half) return undefined
  const lead = leadOf(zone, now)
  const time = new Date(now + lead)
  if (month) time.setMonth(MONTHS.indexOf(month.toLowerCase()), Number(day))
  time.setHours((Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0), Number(minute), 0, 0)
  if (time.getTime() - lead < now - GRACE_MS) {
    if (month) time.setFullYear(time.getFullYear() + 1)
    else time.setDate(time.getDate() + 1)
  }
  return time.getTime() - lead
}
