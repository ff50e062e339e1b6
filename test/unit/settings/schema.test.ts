import { readFileSync } from 'node:fs'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { parse } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { parseSettings, unread } from '../../../main/settings/parse.ts'
import { settingsSchema } from '../../../scripts/settings-schema.ts'

const published = JSON.parse(readFileSync('settings.schema.json', 'utf8'))

test('the published schema is current: `npm run schema` writes it', () => {
  expect(published).toEqual(settingsSchema)
})

test("the schema and Weft both take the manual's example, and the schema refuses a mistyped rule", () => {
  const validate = new Ajv2020({ strict: false }).compile(published)
  const example = /```jsonc\n(.*?)```/s.exec(readFileSync('docs/settings.md', 'utf8'))![1]
  expect(parseSettings(example, unread).problems).toEqual([])
  expect(validate(parse(example))).toBe(true)
  expect(validate({ policy: { rules: [{ effect: 'deny', comand: 'rm *' }] } })).toBe(false)
})
