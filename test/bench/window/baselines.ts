import { execSync, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import envPaths from 'env-paths'
import sirv from 'sirv'
import { WebSocketServer } from 'ws'
import { loadAgent } from '../../support/load-agent.ts'
import { ROOT } from '../../support/weft.ts'

/** Their packages are not the project's, so they are installed and built outside it, once for each version of the pages. */
function build() {
  const source = join(ROOT, 'test/fixtures/baselines')
  const hash = createHash('sha256')
  for (const name of readdirSync(source)) hash.update(readFileSync(join(source, name)))
  const folder = join(envPaths('weft-bench', { suffix: '' }).cache, `baselines-${hash.digest('hex').slice(0, 12)}`)
  if (!existsSync(join(folder, 'dist/streamdown.html'))) {
    console.error(`Installing the baseline pages in ${folder}`)
    cpSync(source, folder, { recursive: true })
    execSync('npm install --silent --ignore-scripts --no-audit --no-fund && node build.mjs', {
      cwd: folder,
      stdio: 'inherit',
    })
  }
  return join(folder, 'dist')
}

/** Serves the baseline pages, and gives each socket a load agent of its own. */
export async function serveBaselines() {
  const server = createServer(sirv(build())).listen(0, '127.0.0.1')
  new WebSocketServer({ server }).on('connection', (socket) => {
    const agent = spawn(loadAgent.command, loadAgent.args, { stdio: ['pipe', 'pipe', 'inherit'] })
    createInterface({ input: agent.stdout }).on('line', (line) => socket.send(line))
    socket.on('message', (data: Buffer) => agent.stdin.write(`${data.toString()}\n`))
    socket.on('close', () => agent.kill()).on('error', () => agent.kill())
  })
  await once(server, 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => void server.close(),
  }
}
