import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { get, type IncomingMessage } from 'node:http'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { Weft } from '../../support/weft.ts'

const weft = new Weft({ agents: { mine: { command: 'mine', env: { MY_API_KEY: 'abc-0123456789' } } } })
let url: URL
beforeAll(async () => void (url = new URL((await weft.serve()).url)))
afterAll(() => weft.dispose())

async function fetchPage(path: string, headers = {}) {
  const [response] = await once(get({ host: url.hostname, port: url.port, path, headers }), 'response')
  return (response as IncomingMessage).resume()
}

const connect = (search: string, headers = {}) => new WebSocket(`ws://${url.host}/rpc${search}`, { headers })

async function ask(socket: WebSocket, tag: string, payload: object) {
  socket.send(JSON.stringify({ _tag: 'Request', id: tag, tag, payload, headers: [] }))
  return String((await once(socket, 'message'))[0])
}

test('the page is served on loopback, with a strict policy and no cookie', async () => {
  expect(url.hostname).toBe('127.0.0.1')
  const { statusCode, headers } = await fetchPage(`/${url.search}`)
  expect(statusCode).toBe(200)
  expect(headers['content-security-policy']).toContain("default-src 'none'; script-src 'self';")
  expect(headers['set-cookie']).toBeUndefined()
})

test.each([
  ['a missing token', () => '', {}, 401],
  ['a wrong token', () => `?token=${'x'.repeat(32)}`, {}, 401],
  ['a foreign Origin', () => url.search, { origin: 'http://other.example' }, 403],
  ['another local Origin', () => url.search, { origin: 'http://127.0.0.1:1' }, 403],
  ['a foreign Host', () => url.search, { host: 'localhost.other.example' }, 403],
])('%s is refused for the page and for the socket', async (_, search, headers, status) => {
  expect((await fetchPage(`/${search()}`, headers)).statusCode).toBe(status)
  await expect(once(connect(search(), headers), 'open')).rejects.toThrow(String(status))
})

test('a tunnel may forward from another port', async () => {
  expect((await fetchPage(`/${url.search}`, { host: 'localhost:9', origin: 'http://localhost:9' })).statusCode).toBe(
    200,
  )
})

test('no file outside the window is served', async () => {
  expect((await fetchPage('/assets/../../node/weft.js')).statusCode).toBe(404)
  expect((await fetchPage('/assets/..%2f..%2fnode/weft.js')).statusCode).toBe(404)
})

test('a malformed call is refused, the connection goes on, and keys in settings do not reach it', async () => {
  const socket = connect(url.search)
  await once(socket, 'open')
  socket.send('null')
  expect(await ask(socket, 'settings.set', { path: 5 })).toContain('Failure')
  const settings = await ask(socket, 'settings.watch', {})
  expect(settings).toContain('"MY_API_KEY":"[hidden]"')
  socket.close()
})

test('the token is in no file of the data folder', async () => {
  await fetchPage(`/${url.search}`)
  const files = readdirSync(weft.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  expect(files.length).toBeGreaterThan(1)
  for (const file of files)
    expect(readFileSync(join(file.parentPath, file.name), 'latin1')).not.toContain(url.searchParams.get('token'))
})
