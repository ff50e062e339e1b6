import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../../support/bridge-client.ts'
import { isRunning, setUp, showsEverything } from './setup.ts'

const streamed = (client: { updates: any[] }) =>
  client.updates.map((update) => update._meta?.terminal_output_delta.data ?? '').join('')

const ends = (pid: number) => expect.poll(() => isRunning(pid)).toBe(false)

test('bash streams output in order, and reports the exit status', async () => {
  const { start, project } = await setUp()
  const client = await start({}, showsEverything)
  const done = client.use('bash', {
    command: 'echo one; until [ -e go ]; do sleep 0.02; done; echo two >&2; echo three; exit 3',
  })
  await client.until(() => streamed(client) === 'one\n')
  writeFileSync(join(project, 'go'), '')

  expect(await done).toMatchObject({
    status: 'failed',
    rawOutput: { exitCode: 3 },
    result: 'Error: exit status 3\none\ntwo\nthree',
  })
  expect(streamed(client)).toBe('one\ntwo\nthree\n')
})

test("each session's commands run in its own folder, and read no input", async () => {
  const client = await (await setUp()).start()
  const other = scratchFolder()
  await client.open(other)
  expect((await client.use('bash', { command: 'cat; pwd' })).result).toBe(other)
})

test('a command is stopped at its time limit', async () => {
  const { use } = await (await setUp()).start()
  expect(await use('bash', { command: 'echo started; sleep 60', timeout: 0.3 })).toMatchObject({
    status: 'failed',
    result: expect.stringContaining('time limit of 0.3 s'),
  })
})

test.each([
  ['ignore SIGTERM', `sh -c 'trap "" TERM; echo $$; sleep 60' & wait`],
  ['are in a process group of their own', `set -m; sh -c 'echo $$; sleep 60' & wait`],
])('a cancel kills a command and its children, even those that %s', async (_, command) => {
  const client = await (await setUp()).start({}, showsEverything)
  const done = client.use('bash', { command })
  await client.until(() => streamed(client))
  const pid = Number(streamed(client))
  expect(isRunning(pid)).toBe(true)

  await client.cancel()

  expect((await done).status).toBe('failed')
  await ends(pid)
})

test('a process in the background does not hold up the call, and ends with the session', async () => {
  const client = await (await setUp()).start()
  const pid = Number((await client.use('bash', { command: 'sleep 60 & echo $!' })).result)
  expect(isRunning(pid)).toBe(true)
  await client.request('session/close')
  await ends(pid)
})

test('the model gets both ends of a large output, and none of a binary one', async () => {
  const { use } = await (await setUp()).start()
  const { result } = await use('bash', { command: 'seq 500000' })
  expect(result).toMatch(/^1\n2\n[^]*\[Cut: \d+ characters[^]*\n500000$/)
  expect(result.length).toBeLessThan(40_000)
  expect((await use('bash', { command: String.raw`printf '\377\000\376'` })).result).toContain('binary')
})

async function serve(listener: RequestListener) {
  const server = createServer(listener)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

test('fetch asks again when it is redirected to another host, even after "always"', async () => {
  let visits = 0
  const other = await serve((_, response) => response.end(`visit ${++visits}`))
  const first = await serve(({ url }, response) =>
    response.writeHead(302, { location: url === '/' ? '/next' : `${other}/page` }).end(),
  )
  const client = await (await setUp()).start()
  const answers = ['allow_always', 'reject_once', 'allow_once']
  client.answer = () => answers.shift()!

  expect(await client.use('fetch', { url: first })).toMatchObject({ status: 'failed' })
  expect(await client.use('fetch', { url: first })).toMatchObject({ result: 'visit 1' })

  expect(client.asked.map(({ toolCall }) => toolCall.rawInput.url)).toEqual([first, `${other}/page`, `${other}/page`])
})

test('fetch gives the text of a page, cuts a long one, and reports what it cannot show', async () => {
  const pages: Record<string, [number, string, string | Buffer]> = {
    '/page': [200, 'text/html', '<h1>Title</h1><script>hidden()</script><p>Fish &amp; chips</p>'],
    '/long': [200, 'text/plain', 'x'.repeat(100_000)],
    '/binary': [200, 'application/zip', Buffer.of(0, 1)],
    '/gone': [404, 'text/plain', 'No such page'],
  }
  const site = await serve(({ url }, response) =>
    response.writeHead(pages[url!]![0], { 'content-type': pages[url!]![1] }).end(pages[url!]![2]),
  )
  const { use } = await (await setUp()).start()
  const get = async (url: string) => (await use('fetch', { url })).result

  expect(await get(`${site}/page`)).toBe('Title\n\nFish & chips')
  expect(await get(`${site}/long`)).toContain('[Cut: 60000 more characters')
  expect(await get(`${site}/binary`)).toContain('binary content')
  expect(await get(`${site}/gone`)).toContain('status 404')
  expect(await get('file:///notes.txt')).toContain('not an http')
})
