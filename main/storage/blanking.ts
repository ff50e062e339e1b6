import { Context } from 'effect'

export type Blank = <T>(data: T) => T

/** Blanks keys in plain data on its way into the database. The settings provide it, since they know the keys. */
export const Blanking = Context.Reference<Blank>('weft/Blanking', { defaultValue: () => (data) => data })
