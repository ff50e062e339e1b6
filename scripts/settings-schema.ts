import { writeFileSync } from 'node:fs'
import { Schema } from 'effect'
import { Settings } from '../common/settings.ts'

const { schema, definitions } = Schema.toJsonSchemaDocument(Settings, { onExcessProperty: 'error' })

/** The JSON schema of `settings.json`. The last two keys tell editors that the file may have comments and trailing commas. */
export const settingsSchema = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  title: 'Weft settings',
  ...schema,
  $defs: definitions,
  allowComments: true,
  allowTrailingCommas: true,
}

if (import.meta.main) writeFileSync('settings.schema.json', `${JSON.stringify(settingsSchema, null, 2)}\n`)
