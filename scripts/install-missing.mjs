// Runs before the project's own Node is installed, so it is plain JavaScript for Node 20.
import { execSync } from 'node:child_process'
import { statSync } from 'node:fs'

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  // Progress goes to stderr, so that the first line of `weft serve` is still its address.
  execSync('npm ci --include=dev', { stdio: ['ignore', 2, 2] })
}
