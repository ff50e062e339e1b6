import { describe, expect, it } from 'vitest'
import type { Rule } from '../../../common/rules.ts'
import { assess, requestFor } from '../../../main/policy/assess.ts'
import { scratchProject } from './scratch-project.ts'

const { project, dataFolder } = scratchProject({ '../other/.env': 'KEY=1' })
const rules: Rule[] = [
  { effect: 'deny', path: 'secrets/**' },
  { effect: 'deny', command: 'git push' },
  { effect: 'ask', path: '~/notes.txt' },
]

const effect = (text: string, confines = true) =>
  assess(requestFor({ type: 'command', text }), {
    state: { settings: { policy: { rules: [...rules, { effect: 'allow', kind: 'execute' }] } }, policyUnknown: false },
    dataFolder,
    session: { cwd: project, project, agent: 'claude', preset: 'auto' },
    enclosure: { confines, covers: 'agent', writable: [project], hides: () => false },
  }).verdict.effect

describe.skipIf(process.platform === 'win32')('after a cd that may fail', () => {
  it.each(['mkdir app; cd app; make; cd ..; echo a > b.txt', 'cd app && make\ncd ..\nrm -rf data/build'])(
    'a file that might lie outside is left to the sandbox, if that confines: %j',
    (line) => expect([effect(line), effect(line, false)]).toEqual(['allow', 'ask']),
  )

  it.each([
    ['cd app; cat secrets/db.txt', 'deny'],
    ['cd app || git push', 'deny'],
    ['cd app; cat ~/notes.txt', 'ask'],
    ['cd app; cat ../other/.env', 'ask'],
    ['cd app; echo a >> .git/config', 'ask'],
  ])('rules and protected files hold: %s', (line, expected) => expect(effect(line)).toBe(expected))
})
