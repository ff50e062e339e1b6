import http from 'node:http'
import { setFlagsFromString } from 'node:v8'
import { configureLogging } from '@strands-agents/sdk'

/** Node's `fetch` ignores the proxy variables unless it is told. A model on this machine is never behind the proxy. */
function honourProxyVariables(): void {
  const no_proxy = [process.env.no_proxy ?? process.env.NO_PROXY, 'localhost,127.0.0.1,[::1]'].filter(Boolean).join()
  try {
    http.setGlobalProxyFromEnv?.({ ...process.env, no_proxy: no_proxy.startsWith('*,') ? '*' : no_proxy })
  } catch (error) {
    console.error('The proxy variables are ignored:', error)
  }
}

/** V8 would spend tens of megabytes on a larger young generation and on optimising fetch's parser, for no gain here. */
function keepMemorySmall(): void {
  // A changed flag voids the compiled form of Node's own modules, so the largest, which holds fetch, is loaded first.
  Reflect.get(globalThis, 'Response')
  setFlagsFromString('--semi-space-growth-factor=1 --no-wasm-tier-up --no-wasm-dynamic-tiering')
}

/** What holds for the worker's whole process. */
export function setUpProcess(): void {
  // Electron would take a project's .asar file for a folder.
  Reflect.set(process, 'noAsar', true)
  honourProxyVariables()
  keepMemorySmall()
  // Strands warns about ordinary things at every request.
  configureLogging({ debug() {}, info() {}, warn() {}, error: console.error })
}
