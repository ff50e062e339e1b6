import { expect } from 'vitest'
import type { Preset, Rule } from '../../../common/rules.ts'
import sample from '../../fixtures/policy/cases.json' with { type: 'json' }
import { scratchProject } from './scratch-project.ts'

export const { assessment, effect, project } = scratchProject({
  '.env': '',
  '.env.example': '',
  'notes.txt': '',
  'app/[id]/page.tsx': '',
  vault: '-> secrets',
  out: '-> ../other',
  'docs/escape': '-> ../src',
  'docs/dangling': '-> ../../other/new',
  'docs/loop': '-> loop',
  harmless: '-> .env',
})
export const base = sample.policy.rules as Rule[]

/** Checks many lines at once, so that a failure lists every line that is wrong. */
export function expectLines(expected: string, lines: string[], rules = base, preset?: Preset) {
  const wrong = lines
    .map((line) => ({ line, ...assessment(line, rules, preset).verdict }))
    .filter((verdict) => verdict.effect !== expected)
  expect(wrong.map(({ line, effect, reason }) => `${line}  => ${effect}: ${reason}`)).toEqual([])
}
export const lines = (text: TemplateStringsArray) =>
  text.raw[0]!.trim()
    .replaceAll('´', '`')
    .replaceAll('§', '$')
    .split(/\s*\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n'))
