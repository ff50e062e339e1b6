import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { SshHost } from '../../support/ssh-host.ts'
import { CLI, stop, untilOutput, Weft } from '../../support/weft.ts'

test('what keeps a host from being reached is named, in the words of ssh or with the fix', async () => {
  await using weft = new Weft()
  await using host = await SshHost.start(weft)
  async function failure(...args: string[]) {
    const { status, stdout, stderr } = await weft.cli(['remote', ...args])
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' })
    return stderr
  }

  host.useKeys({ known: 'user', authorized: 'user' })
  expect(await failure('workstation')).toMatch(/REMOTE HOST IDENTIFICATION HAS CHANGED[^]*Host key verification failed/)
  host.useKeys({ known: 'host', authorized: 'host' })
  expect(await failure('workstation')).toContain('Permission denied (publickey)')
  host.useKeys({ known: 'host', authorized: 'user' })

  rmSync(join(host.far.home, 'bin/weft'))
  expect(await failure('workstation')).toContain('Weft is not installed on workstation. Install Weft')
  host.install('exit 2')
  expect(await failure('workstation')).toContain('too old')
  host.install('printf "\\nweft-remote-version 9.0.0\\n"')
  expect(await failure('workstation')).toContain('workstation has Weft 9.0.0, and this is')

  host.install(`exec ${process.execPath} ${CLI} "$@"`)
  writeFileSync(join(host.far.data, 'history.db'), 'This is no database, though it is long enough to be taken for one.')
  expect(await failure('workstation')).toMatch(/Weft did not start.\n.*history\.db/)
})

test('the Weft over there outlives its window, is found again, and stops when told to', async () => {
  await using weft = new Weft()
  await using host = await SshHost.start(weft)
  const first = weft.start(['remote', 'workstation'])
  const address = new URL(await untilOutput(first.stdout, /\n/))
  expect((await fetch(`${address.origin}/link?stop`, { method: 'POST' })).status).toBe(401)
  await stop(first)

  const { stderr } = await weft.cli(['remote', 'workstation', '~/missing'])
  expect(stderr).toContain(`workstation: ${join(host.far.home, 'missing')} is not a folder`)
  expect((await weft.cli(['remote', 'workstation', '--stop'])).stdout).toContain('Weft has stopped.')
  expect((await host.far.cli(['remote', '--stop'])).stdout).toContain('No Weft')
})
