import type { Cost } from '../../common/transcript/index.ts'

const minute = 60_000
const hour = 60 * minute
const day = 24 * hour

/** Making an Intl format takes milliseconds, so each is made when it is first needed. */
function once<T>(make: () => T): () => T {
  let made: T | undefined
  return () => (made ??= make())
}

const compact = once(() => new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }))
const clock = once(() => new Intl.DateTimeFormat(undefined, { timeStyle: 'short' }))
const monthDay = once(() => new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' }))
const dateTime = once(() => new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' }))

/** 0.4s, 12s, 3m 5s, 1h 2m */
export function formatDuration(ms: number): string {
  if (ms < 950) return `${(Math.max(ms, 0) / 1000).toFixed(1)}s`
  const seconds = Math.round(ms / 1000)
  if (seconds < 60) return `${seconds}s`
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`
  return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`
}

/** now, 5m, 3h, 2d, Jan 2 */
export function formatAge(at: number, now = Date.now()): string {
  const age = now - at
  if (age < minute) return 'now'
  if (age < hour) return `${Math.floor(age / minute)}m`
  if (age < day) return `${Math.floor(age / hour)}h`
  return age < 7 * day ? `${Math.floor(age / day)}d` : monthDay().format(at)
}

export const formatTime = (at: number): string => clock().format(at)

export const formatDateTime = (at: number): string => dateTime().format(at)

/** 950, 12.3K, 1.2M */
export const formatTokens = (count: number): string => compact().format(count)

/** 512 B, 1.5 kB, 20 MB */
export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3))
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${['B', 'kB', 'MB', 'GB'][power]}`
}

export function formatCost({ amount, currency }: Cost): string {
  const maximumFractionDigits = amount < 0.1 ? 4 : 2
  // The currency comes from an agent, and Intl throws on anything but three letters.
  return /^[a-z]{3}$/i.test(currency)
    ? amount.toLocaleString('en', { style: 'currency', currency, maximumFractionDigits })
    : `${amount.toFixed(maximumFractionDigits)} ${currency}`
}

/** 1 file, 2 files */
export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`

/** The last part of a path, on any platform. */
export const baseName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? path

/** `wanted`, with a number after it if that name is taken. */
export function freeName(wanted: string, taken: readonly string[]): string {
  let name = wanted
  for (let count = 2; taken.includes(name); count++) name = `${wanted}-${count}`
  return name
}
