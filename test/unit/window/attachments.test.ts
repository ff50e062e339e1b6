import { expect, test } from 'vitest'
import { toBlocks } from '../../../renderer/composer/attachments.ts'

test('audio goes as audio or as a file, whichever the agent takes, and is otherwise refused', () => {
  const audio = { type: 'audio', uri: 'attachment:///memo.wav', mimeType: 'audio/wav', data: 'AAAA' } as const
  const sent = (accepts: { audio: boolean; files: boolean }) =>
    toBlocks({ text: '', attachments: [audio] }, { images: true, ...accepts })
  expect(sent({ audio: true, files: true })).toEqual([audio])
  expect(sent({ audio: false, files: true })).toEqual([
    { type: 'resource', resource: { uri: audio.uri, mimeType: 'audio/wav', blob: 'AAAA' } },
  ])
  expect(() => sent({ audio: false, files: false })).toThrow('This agent does not take audio. Remove memo.wav')
})
