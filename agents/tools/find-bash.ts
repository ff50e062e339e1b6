import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import which from 'which'

/** Not the `bash` on the PATH, which is often the launcher of WSL and would run the line on another system. */
function gitBash(env: NodeJS.ProcessEnv): string | undefined {
  const git = which.sync('git', { nothrow: true, path: env.PATH ?? env.Path })
  // git.exe is in cmd\ or bin\ of the installation, or in mingw64\bin\.
  const besideGit = git ? [join(dirname(git), '..'), join(dirname(git), '../..')] : []
  const usual = [env.ProgramFiles, env.LOCALAPPDATA && join(env.LOCALAPPDATA, 'Programs')]
  return [...besideGit, ...usual.flatMap((folder) => (folder ? [join(folder, 'Git')] : []))]
    .map((installation) => join(installation, 'bin', 'bash.exe'))
    .find((path) => existsSync(path))
}

/** The policy judges a line as Bash. In cmd the same line can mean something else, so it never runs there. */
export function findBash(env: NodeJS.ProcessEnv, platform = process.platform): string {
  if (platform !== 'win32') return which.sync('bash', { nothrow: true }) ?? '/bin/sh'
  const bash = gitBash(env)
  if (bash) return bash
  throw new Error(
    'The command did not run, because there is no Bash. The user must install Git for Windows, which has it.',
  )
}
