import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { createBuilder, createServer, type Rolldown } from 'vite'

const BACKEND_PORT = 5174

const configFile = 'vite.config.ts'
const window = await createServer({
  configFile,
  server: { host: '127.0.0.1', proxy: { '/rpc': { target: `ws://127.0.0.1:${BACKEND_PORT}`, ws: true } } },
})
await window.listen()
const windowUrl = window.resolvedUrls?.local[0] ?? ''

let app: ChildProcess | undefined

async function restart(): Promise<void> {
  if (app?.exitCode === null && app.kill()) await once(app, 'exit')
  const env = { ...process.env, WEFT_DEV_URL: windowUrl, WEFT_DEV_PORT: String(BACKEND_PORT) }
  const started = spawn(process.execPath, ['dist/node/weft.js', ...process.argv.slice(2)], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  // With no desktop, Weft prints its own address. The same token opens the page that reloads as you edit.
  createInterface({ input: started.stdout }).on('line', (line) =>
    console.log(line.replace(`http://127.0.0.1:${BACKEND_PORT}/`, windowUrl)),
  )
  app = started
}

const { environments, ...builder } = await createBuilder({ configFile, logLevel: 'warn' })
const watching = await createBuilder({ configFile, logLevel: 'warn', build: { watch: {}, emptyOutDir: false } })
if (!environments.client || !environments.preload || !watching.environments.node)
  throw new Error(`${configFile} lacks an environment`)
await builder.build(environments.client)
await builder.build(environments.preload)

let restarted = Promise.resolve()
const watcher = (await watching.build(watching.environments.node)) as Rolldown.RolldownWatcher
watcher.on('event', ({ code }) => {
  if (code === 'BUNDLE_END') restarted = restarted.then(restart)
})
