import { expect, test } from 'vitest'
import { align, hashesOf, NO_MATCH, trimmedLines } from '../../../main/blame/align.ts'
import { claimsOn } from '../../../main/blame/claims.ts'
import type { Writing } from '../../../main/blame/rows.ts'
import { stretchesOf, withClosers } from '../../../main/blame/stretches.ts'
import { Story } from '../../support/story.ts'

const hashed = (text: string) => hashesOf(trimmedLines(text))

test('through many edits of one file, no line goes to the wrong session, a closing brace included', () => {
  const score = { agents: 0, named: 0 }
  const wrong: string[] = []
  for (let seed = 0; seed < Number(process.env.RUNS ?? 100); seed++) {
    const story = new Story(seed)
    const writings: Writing[] = []
    let text = Array.from({ length: 4 }, () => story.newFunction(null)).join('')
    for (let turn = 0; turn < 15; turn++) {
      const sessionId = story.below(3) ? `session ${turn}` : null
      const before = hashed(text)
      const lines = hashed((text = story.change(text, sessionId)))
      const evidence = [...align(before, lines)].map((match) =>
        match === NO_MATCH ? { item: 1, certain: true } : undefined,
      )
      const facts = { agent: 'coder', root: '/app', path: 'a.js', promptItem: 0, at: 0, fate: 'own folder' } as const
      if (sessionId)
        writings.push({
          ...facts,
          turn,
          sessionId,
          lines,
          stretches: stretchesOf(withClosers(trimmedLines(text), evidence)),
        })
    }
    const truth = story.truthOf(text)
    for (const [at, claim] of claimsOn({ root: '/app', path: 'a.js', lines: hashed(text) }, writings).entries()) {
      if (truth[at]) score.agents++
      if (claim?.writing.sessionId === truth[at]) score.named++
      else if (claim) wrong.push(`seed ${seed}, line ${at + 1}`)
    }
  }
  if (process.env.RUNS) console.log(score, wrong.length)
  expect(wrong).toEqual([])
  expect(score.named / score.agents).toBeGreaterThan(0.95)
})
