/** TextMate scopes by colour. The colours themselves are in colored.module.css, one set for each theme. */
export const palette = {
  plain: ['meta.template.expression', 'meta.embedded', 'keyword.operator', 'storage.modifier.import', 'variable'],
  comment: ['comment', 'punctuation.definition.comment', 'string.comment', 'markup.quote'],
  keyword: [
    'keyword',
    'storage',
    'keyword.operator.new',
    'keyword.operator.expression',
    'keyword.operator.logical.python',
    'variable.language',
  ],
  string: ['string', 'markup.inserted', 'markup.inline.raw'],
  constant: [
    'constant',
    'support.constant',
    'support.type.property-name',
    'entity.other.attribute-name',
    'meta.diff.range',
  ],
  callable: ['entity.name.function', 'support.function', 'entity.name.command', 'markup.heading'],
  type: ['entity.name', 'support.type', 'support.class', 'entity.other.inherited-class'],
  tag: ['entity.name.tag', 'markup.deleted'],
}

/** The colours of one line, flat: where a run ends, then its colour's position in the palette, and so on. */
export type Runs = readonly number[]
