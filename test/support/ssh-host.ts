import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { dirname, join } from 'node:path'
import which from 'which'
import { CLI, Weft } from './weft.ts'

const program = (file: string, script: string) => {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
}

/** A real sshd on loopback, known to `near` as "workstation", with a home and a data folder of its own. */
export class SshHost {
  readonly far = new Weft()
  /** While set, connections are dropped. */
  unreachable = false
  readonly #folder = join(this.far.scratch, 'ssh')
  readonly #server = createServer({ pauseOnConnect: true }, (socket) => {
    if (!this.unreachable)
      spawn('/usr/sbin/sshd', ['-i', '-f', this.#path('sshd_config')], { stdio: [socket, socket, 'ignore'] })
    socket.destroy()
  })

  #path(name: string) {
    return join(this.#folder, name)
  }

  static async start(near: Weft) {
    const host = new SshHost()
    const { far } = host
    mkdirSync(host.#folder)
    if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true })
    for (const key of ['host', 'user'])
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', host.#path(key)])
    await once(host.#server.listen(0, '127.0.0.1'), 'listening')
    const variables = Object.entries(far.env).map(([name, value]) => `${name}=${value}`)
    writeFileSync(
      host.#path('sshd_config'),
      `HostKey ${host.#path('host')}\nAuthorizedKeysFile ${host.#path('authorized')}\nStrictModes no\nUsePAM no
       PasswordAuthentication no\nKbdInteractiveAuthentication no\nAllowTcpForwarding no\nSetEnv ${variables.join(' ')}\n`,
    )
    writeFileSync(
      host.#path('config'),
      `Host workstation\nHostName 127.0.0.1\nPort ${(host.#server.address() as AddressInfo).port}\nHostKeyAlias workstation
       IdentityFile ${host.#path('user')}\nIdentitiesOnly yes\nUserKnownHostsFile ${host.#path('known')}\nStrictHostKeyChecking yes\n`,
    )
    host.useKeys({ known: 'host', authorized: 'user' })
    // ssh finds its configuration through the account, not through HOME.
    program(host.#path('bin/ssh'), `exec ${which.sync('ssh')} -F ${host.#path('config')} "$@"`)
    near.env.PATH = `${host.#path('bin')}:${near.env.PATH}`
    // As with nvm, only a login shell finds Weft. It is talkative too.
    writeFileSync(join(far.home, '.profile'), `echo Welcome\nPATH=$HOME/bin:$PATH\n`)
    host.install(`exec ${process.execPath} ${CLI} "$@"`)
    return host
  }

  useKeys({ known, authorized }: Record<'known' | 'authorized', 'host' | 'user'>) {
    const publicKey = (name: string) => readFileSync(this.#path(`${name}.pub`), 'utf8')
    writeFileSync(this.#path('known'), `workstation ${publicKey(known)}`)
    writeFileSync(this.#path('authorized'), publicKey(authorized))
  }

  /** Makes a script the `weft` over there. */
  install(script: string) {
    program(join(this.far.home, 'bin/weft'), script)
  }

  async [Symbol.asyncDispose]() {
    await this.far.cli(['remote', '--stop'])
    this.#server.close()
    await this.far.dispose()
  }
}
