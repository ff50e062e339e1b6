#!/usr/bin/env node
import module from 'node:module'

if (Number.parseInt(process.versions.node) < 24) {
  console.error(`weft: Node 24 or newer is needed, and this is Node ${process.versions.node}.`)
  process.exit(1)
}
module.enableCompileCache()
// Electron would take a project's .asar file for a folder.
Reflect.set(process, 'noAsar', true)

const args = process.argv.slice(2)
const status =
  args[0] === 'agent' && !args[1]?.startsWith('-')
    ? await (await import('./agent.ts')).serveAgent(args.slice(1))
    : await (await import('../main/hosts/cli/index.ts')).main(args)
// Exit once the output has been taken, whatever sockets are still open.
process.stdout.write('', () => process.exit(status))
