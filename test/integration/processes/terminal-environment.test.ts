import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Layer, ManagedRuntime } from 'effect'
import { afterEach, describe, expect, onTestFinished, test } from 'vitest'
import { TerminalEnvironment } from '../../../main/processes/index.ts'
import { ShellPatienceMs } from '../../../main/processes/environment/login-shell.ts'
import { Secrets, SettingsLayer } from '../../../main/settings/index.ts'
import { DataFolder } from '../../../main/storage/data-folder.ts'
import { Weft } from '../../support/weft.ts'

const realEnvironment = process.env
afterEach(() => void (process.env = realEnvironment))

/** Weft as a desktop launcher starts it, for a user whose home holds `files`. */
function startedWith(
  given: Record<string, string>,
  files: Record<string, string>,
  settings?: object,
  patienceMs = ShellPatienceMs.defaultValue(),
) {
  const weft = new Weft(settings)
  for (const [name, text] of Object.entries(files)) writeFileSync(join(weft.home, name), text)
  process.env = { PATH: '/usr/bin:/bin', HOME: weft.home, SHELL: '/bin/bash', ...given }
  const runtime = ManagedRuntime.make(
    TerminalEnvironment.layer.pipe(
      Layer.provideMerge(SettingsLayer),
      Layer.provide(DataFolder.layer(weft.data)),
      Layer.provide(Layer.succeed(ShellPatienceMs, patienceMs)),
    ),
  )
  onTestFinished(() => runtime.dispose().then(() => weft.dispose()))
  const terminal = runtime.runSync(Effect.service(TerminalEnvironment))
  return {
    weft,
    terminal,
    redactor: runtime.runSync(Effect.service(Secrets)).redactor,
    env: (folder?: string) => Effect.runPromise(terminal.forPrograms(folder)),
  }
}

// Windows has no login shell.
describe.skipIf(process.platform === 'win32')('the terminal environment', () => {
  test('has what the profile and the rc file export, whatever they print', async () => {
    const { env } = startedWith(
      {},
      {
        '.bash_profile': 'export HTTPS_PROXY=http://127.0.0.1:3128',
        '.bashrc': `[[ $- == *i* ]] || return\nprintf 'Welcome!\\nPATH=/banner'\nexport PATH=/opt/tools:$PATH NOTE=$'two\\nlines=1'`,
        '.bash_logout': 'echo BYE=1',
      },
    )
    const variables = await env()
    expect(variables).toMatchObject({ HTTPS_PROXY: 'http://127.0.0.1:3128', NOTE: 'two\nlines=1' })
    expect(variables.PATH).toMatch(/^\/opt\/tools:.*\/usr\/bin/)
    expect(variables).not.toHaveProperty('BYE')
  })

  test('keeps the variables and PATH folders that Weft was given', async () => {
    const { env } = startedWith({ LANG: 'given', PATH: '/given:/usr/bin:/bin' }, { '.bashrc': 'export LANG=rc RC=1' })
    expect(await env()).toMatchObject({ LANG: 'given', RC: '1', PATH: expect.stringMatching(/^\/given:/) })
  })

  test('gets past an rc file that hangs', async () => {
    const { env } = startedWith({}, { '.bashrc': 'export BEFORE=1\nread answer\nsleep 600\nexport AFTER=1' }, {}, 2000)
    expect(await env()).toMatchObject({ BEFORE: '1', AFTER: '1' })
  })

  test('waits for an rc file that is only slow', async () => {
    const { env } = startedWith({}, { '.bashrc': 'sleep 2; export SLOW=$(sleep 2.5; echo 1)' })
    expect(await env()).toMatchObject({ SLOW: '1' })
  })

  test("has nothing that npm added when it started Weft, and still has the user's own npm settings", async () => {
    const fromNpm = {
      TERM: 'xterm',
      PATH: '/opt/weft/node_modules/.bin:/opt/node_modules/.bin:/npm/lib/node-gyp-bin:/tools/node_modules/.bin:/usr/bin:/bin',
      npm_lifecycle_event: 'start',
      npm_package_json: '/opt/weft/package.json',
      npm_config_omit_lockfile_registry_resolved: 'true',
      npm_config_fund: 'false',
      INIT_CWD: '/opt/weft',
    }
    const variables = await startedWith(fromNpm, { '.bashrc': 'export npm_config_fund=false' }).env()
    expect(Object.keys(variables).filter((name) => /^(npm_|INIT_CWD)/.test(name))).toEqual(['npm_config_fund'])
    expect(variables.PATH!.split(':').filter((folder) => /node/.test(folder))).toEqual(['/tools/node_modules/.bin'])
  })

  test('is the given one when the shell is missing or exits early', async () => {
    expect((await startedWith({ SHELL: '/no/such/shell' }, {}).env()).PATH).toBe('/usr/bin:/bin')
    expect((await startedWith({}, { '.bashrc': 'exit 1' }).env()).PATH).toBe('/usr/bin:/bin')
  })

  test('starts no shell for a Weft that came from a terminal, until it is reloaded', async () => {
    const given = { TERM: 'xterm', PATH: '/home/me/bin:/usr/bin:/bin' }
    const { env, terminal, weft } = startedWith(given, { '.bashrc': 'touch ~/ran; export LATER=1' })
    expect(await env()).toMatchObject(given)
    expect(existsSync(join(weft.home, 'ran'))).toBe(false)
    await Effect.runPromise(terminal.reload)
    expect(await env()).toMatchObject({ LATER: '1' })
  })

  test('keeps model keys and ELECTRON_RUN_AS_NODE from programs, and has the keys blanked', async () => {
    const { env, terminal, redactor } = startedWith(
      { ELECTRON_RUN_AS_NODE: '1' },
      { '.bashrc': 'export OPENAI_API_KEY=sk-from-rc-1 LOCAL_PASS=local-pass-2 GITHUB_TOKEN=gh-3' },
      {
        models: {
          local: { provider: 'openai-compatible', baseUrl: 'http://127.0.0.1:1', model: 'm', apiKeyEnv: 'LOCAL_PASS' },
        },
      },
    )
    const names = Object.keys(await env())
    expect(names).toContain('GITHUB_TOKEN')
    expect(names.filter((name) => /OPENAI|LOCAL_PASS|ELECTRON/.test(name))).toEqual([])
    expect(await Effect.runPromise(terminal.withKeys())).toMatchObject({ LOCAL_PASS: 'local-pass-2' })
    expect(redactor.text('sk-from-rc-1 local-pass-2')).toBe('[hidden] [hidden]')
  })

  test('applies what direnv exports in a folder, without its packed copy of the values', async () => {
    const { env, weft } = startedWith({ DROPPED: '1' }, { '.bashrc': 'export PATH=~/bin:$PATH' })
    const exported = { DATABASE_URL: 'db', OPENAI_API_KEY: 'sk-1', DROPPED: null, DIRENV_DIFF: 'x', DIRENV_DIR: '-' }
    mkdirSync(join(weft.home, 'bin'))
    const direnv = `#!/bin/sh\n[ "$*" = 'export json' ] && [ -e ~/allowed ] && echo '${JSON.stringify(exported)}'`
    writeFileSync(join(weft.home, 'bin/direnv'), direnv, { mode: 0o755 })
    weft.writeFiles({ '.envrc': '', 'src/a.ts': '' })
    const folder = join(weft.project, 'src')
    expect(await env(folder)).not.toHaveProperty('DATABASE_URL')

    writeFileSync(join(weft.home, 'allowed'), '')
    expect(Object.keys(await env(folder)).filter((name) => name in exported)).toEqual(['DATABASE_URL'])
    expect(await env(weft.home)).not.toHaveProperty('DATABASE_URL')
  })
})
