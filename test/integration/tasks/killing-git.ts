import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Weft } from '../../support/weft.ts'

/** An environment whose git kills its caller, just `before` or `after` a call that matches a shell pattern. */
export function killingGit(weft: Weft, when: string, pattern: string, lastly = ':') {
  const folder = join(weft.scratch, 'killing')
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8', env: weft.env }).trim()
  const kill = `${when === 'after' ? `${git} "$@";` : ''} ${lastly}; kill -9 $PPID; exit 1`
  mkdirSync(folder, { recursive: true })
  const script = `#!/bin/sh\npattern='${pattern}'\ncase "$*" in $pattern) ${kill};; esac\nexec ${git} "$@"\n`
  writeFileSync(join(folder, 'git'), script, { mode: 0o755 })
  return { PATH: `${folder}:${weft.env.PATH}` }
}
