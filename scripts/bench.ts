import { spawnSync } from 'node:child_process'
import { globSync } from 'node:fs'
import { cpus, totalmem } from 'node:os'

const wanted = process.argv.slice(2)
const files = globSync('test/bench/**/*.bench.ts').filter(
  (file) => wanted.length === 0 || wanted.some((name) => file.includes(name)),
)

console.log(
  `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
)
for (const file of files.sort()) {
  console.log(`\n${file}`)
  if (spawnSync(process.execPath, [file], { stdio: 'inherit' }).status !== 0) process.exitCode = 1
}
