// Times the built window in Chromium. Name some parts to run only those; ROUNDS=1 gives a quick look.
import { awkward } from './window/awkward.ts'
import { eight, memory, tabs } from './window/many-sessions.ts'
import { opening, starting } from './window/opening.ts'
import { burst, typing } from './window/streaming.ts'

const parts = { burst, typing, opening, eight, tabs, starting, memory, awkward }
const wanted = process.argv.slice(2)
const unknown = wanted.find((name) => !Object.hasOwn(parts, name))
if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${Object.keys(parts).join(', ')}.`)

for (const [name, run] of Object.entries(parts)) if (wanted.length === 0 || wanted.includes(name)) await run()
