// Keeps or rewinds, and is killed as the third file is about to be moved into the project.
import fs from 'node:fs/promises'
import { syncBuiltinESMExports } from 'node:module'
import { keep, rewind } from '../../../main/workspace/index.ts'
import { servicesOn } from './open-workspace.ts'

const { data, session, request } = JSON.parse(process.argv[2]!)
const { rename } = fs
let written = 0
fs.rename = (from, to) => {
  if (String(to).startsWith(session.project) && ++written === 3) process.kill(process.pid, 'SIGKILL')
  return rename(from, to)
}
syncBuiltinESMExports()

const { runPromise } = servicesOn(data)
await (request ? runPromise(rewind(session, request)) : runPromise(keep(session.id)))
