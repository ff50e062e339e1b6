// Readers for what an agent sends. A schema would refuse a whole message for one odd field, and costs more than the
// parsing does; these take what is usable and leave the rest.

export type Json = Readonly<Record<string, unknown>>

const EMPTY: Json = Object.freeze({})

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export const object = (value: unknown): Json => (isObject(value) ? value : EMPTY)
export const objects = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : [])
export const string = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
export const strings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : []
export const number = (value: unknown): number | undefined => (Number.isFinite(value) ? (value as number) : undefined)

export const oneOf = <Value extends string>(values: readonly Value[], value: unknown): Value | undefined =>
  values.find((known) => known === value)

/** The value at a path of keys. */
export const at = (value: unknown, ...keys: string[]): unknown => keys.reduce((inner, key) => object(inner)[key], value)

/** Empties, in place, whatever lies more than `levels` deep. */
export function prune(value: object, levels: number): void {
  const fields = value as Record<string, unknown>
  for (const key in fields) {
    const field = fields[key]
    if (typeof field !== 'object' || field === null) continue
    if (levels > 0) prune(field, levels - 1)
    else fields[key] = null
  }
}

export function parseObject(text: string): Json | undefined {
  try {
    const value: unknown = JSON.parse(text)
    return isObject(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** Without its undefined fields, so that it equals itself after a trip through JSON. */
export function defined<const Value extends object>(value: Value): Value {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as Value
}
