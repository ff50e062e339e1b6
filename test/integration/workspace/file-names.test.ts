import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { commit, planCommit, planRewind } from '../../../main/workspace/index.ts'
import { Bench, summary } from './open-workspace.ts'

const latin1 = (folder: string, name: string) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')])

// Other systems refuse such names.
describe.runIf(process.platform === 'linux')('a file whose name is not UTF-8', () => {
  test('is named after its turn and by a keep, waits in the leftovers, and comes back', async () => {
    await using bench = new Bench({ 'a.txt': 'a' })
    for (const name of ['idlé', 'édited']) writeFileSync(latin1(bench.project.root, name), 'committed')
    bench.project.commit({})
    const session = await bench.worktree()
    const written = ['édited', 'déep/new', 'café']
    const { files, notices } = await bench.turn(session, () => {
      session.files.write({ 'a.txt': 'agent' })
      mkdirSync(latin1(session.cwd, 'déep'))
      for (const name of written) writeFileSync(latin1(session.cwd, name), name)
    })
    const names = 'caf\uFFFD, d\uFFFDep/new, \uFFFDdited'
    expect(summary(files)).toEqual(['modified a.txt'])
    expect(notices).toMatchObject([{ description: expect.stringContaining(`Changes to ${names} cannot`) }])

    const { applied, notes } = await bench.keep(session)
    expect([applied, notes]).toEqual([1, [expect.stringContaining(`find ${names} in ${session.cwd}.leftovers`)]])
    expect(existsSync(session.cwd)).toBe(false)
    for (const name of written) expect(readFileSync(latin1(`${session.cwd}.leftovers`, name), 'utf8')).toBe(name)
    await bench.ready(session)
    for (const name of written) expect(readFileSync(latin1(session.cwd, name), 'utf8')).toBe(name)
    expect(readFileSync(latin1(session.cwd, 'idlé'), 'utf8')).toBe('committed')
  })

  test('is left alone by a rewind, and refused by a commit', async () => {
    await using bench = new Bench({ 'a.txt': 'a', place: 'a file' })
    const session = await bench.session()
    const file = latin1(session.cwd, 'place/café')
    const { checkpoint } = await bench.turn(session, () => {
      session.files.write({ 'a.txt': 'agent', place: null, 'place/new': 'new' })
      writeFileSync(file, 'only copy')
    })
    expect((await bench.run(planRewind(session, checkpoint))).blocked).toEqual(['place'])
    await bench.rewind(session, checkpoint)
    expect([session.files.read('a.txt'), readFileSync(file, 'utf8')]).toEqual(['a', 'only copy'])

    const { seen, files } = await bench.run(planCommit(session))
    const request = { message: 'All', seen, paths: files.map(({ path }) => path) }
    await expect(bench.run(commit(session, request))).rejects.toThrow('place/caf\uFFFD is not UTF-8')
  })
})
