import { execSync } from 'node:child_process'
import { globSync, statSync } from 'node:fs'

const changedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0

const sources = globSync(['{agents,bin,common,main,preload,renderer}/**', 'package.json', 'vite.config.ts'], {
  exclude: ['**/*.tsbuildinfo'],
})
const builtAt = changedAt('dist/node/weft.js')
if (sources.some((file) => changedAt(file) > builtAt)) execSync('npm run --silent build', { stdio: ['ignore', 2, 2] })

// Folders on the command line are relative to where the user typed it.
process.chdir(process.env.INIT_CWD ?? '.')
await import(new URL('../dist/node/weft.js', import.meta.url).href)
