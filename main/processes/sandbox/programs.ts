import which from 'which'

/** Looks on Weft's own PATH. A project's can have folders in it that an agent writes to. */
export const findSystemProgram = (name: string): string | null => which.sync(name, { nothrow: true })

const found = new Map<string, string>()

export function systemProgram(name: string): string {
  const path = found.get(name) ?? findSystemProgram(name)
  if (!path) throw new Error(`${name} is not installed.`)
  found.set(name, path)
  return path
}
