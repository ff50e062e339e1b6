#!/usr/bin/env node
import module from 'node:module'

if (Number.parseInt(process.versions.node) < 24) {
  console.error(`weft: Node 24 or newer is needed, and this is Node ${process.versions.node}.`)
  process.exit(1)
}
module.enableCompileCache()

const { main } = await import('../main/hosts/cli/index.ts')
const status = await main(process.argv.slice(2))
// Exit once the output has been taken, whatever sockets are still open.
process.stdout.write('', () => process.exit(status))
