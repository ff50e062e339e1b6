import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Stream } from 'effect'
import { describe, expect } from 'vitest'
import { itemsOf, textOf } from '../../support/kit.ts'
import { connect, it, report, run, scratch } from './setup.ts'

function folderWithFile() {
  const folder = scratch()
  const path = join(folder, 'notes')
  writeFileSync(path, 'Hello')
  return { folder, read: { request: 'fs/read_text_file', params: { path } } }
}

describe('additional directories', () => {
  it('are sent whole on each opening, are listed, and are open to file requests', function* (dir) {
    const [shared, other] = [folderWithFile(), folderWithFile()]
    const listed = { sessionId: 'a', cwd: dir, additionalDirectories: [shared.folder] }
    const answers = { 'session/list': { sessions: [listed] } }
    const connection = yield* connect(dir, { answers }, { fileSystem: { read: true } })
    const session = yield* connection.newSession({ additionalDirectories: ['missing', shared.folder] })
    expect((yield* report(session, 'session')).params.additionalDirectories).toEqual([
      join(dir, 'missing'),
      shared.folder,
    ])
    expect(textOf(yield* run(session, shared.read, other.read))).toMatch(/^{"content":"Hello"}\n.*is outside/)
    expect(yield* Stream.runCollect(connection.listSessions())).toEqual([listed])

    yield* session.close()
    const loaded = yield* connection.loadSession(
      { sessionId: session.sessionId },
      { additionalDirectories: [other.folder] },
    )
    expect((yield* report(loaded, 'session')).params.additionalDirectories).toEqual([other.folder])
    expect(textOf(yield* run(loaded, other.read, shared.read))).toMatch(/^{"content":"Hello"}\n.*is outside/)
  })

  it('are left out, with a notice, for an agent that takes none', function* (dir) {
    const { folder, read } = folderWithFile()
    const connection = yield* connect(dir, { without: ['additionalDirectories'] }, { fileSystem: { read: true } })
    const session = yield* connection.newSession({ additionalDirectories: [folder] })
    expect(itemsOf(yield* run(session, read))).toMatchObject([
      { update: { kind: 'notice', title: expect.stringContaining(folder) } },
      { text: expect.stringContaining('is outside') },
      {},
    ])
    expect((yield* report(session, 'session')).params).not.toHaveProperty('additionalDirectories')
  })
})
