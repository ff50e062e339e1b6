import { expect, test } from 'vitest'
import { fileOfCode, fileOfLink, filesIn } from '../../../renderer/code/file-references.ts'

test.each([
  ['See src/a.ts:12, then ./b.py.', [{ path: 'src/a.ts', line: 12 }, { path: './b.py' }]],
  ['    at run (/app/lib/x.mjs:3:14)', [{ path: '/app/lib/x.mjs', line: 3 }]],
  ['  File "/app/main.py", line 7, in go', [{ path: '/app/main.py', line: 7 }]],
  ['app/[id]/page.tsx(4,2): error', [{ path: 'app/[id]/page.tsx', line: 4 }]],
  ['main.go:9: undefined', [{ path: 'main.go', line: 9 }]],
  ['C:\\app\\a.cs:2 and .github/ci.yml', [{ path: 'C:\\app\\a.cs', line: 2 }, { path: '.github/ci.yml' }]],
  ['and/or 1/2.5 example.com:8080 example.com/a.html https://example.com/a/b.html km/h. Node.js', []],
])('the paths in %j', (text, files) => {
  expect([...filesIn(text)].map(({ file }) => file)).toEqual(files)
})

test('a link leads to a file unless it has another scheme or host', () => {
  expect(
    ['src/a.ts#L3-L9', 'file:///app/a%20b.ts', '/app/a.ts:4:1', 'a.ts:4', 'docs/a.md#use'].map(fileOfLink),
  ).toEqual([
    { path: 'src/a.ts', line: 3 },
    { path: '/app/a b.ts' },
    { path: '/app/a.ts', line: 4 },
    { path: 'a.ts', line: 4 },
    { path: 'docs/a.md' },
  ])
  expect(['javascript:alert(1)', '#/settings', '//host/a.ts', 'file://host/a.ts', ''].filter(fileOfLink)).toEqual([])
})

test('a code span is a file only when it can hardly be code', () => {
  const files = ['auth.ts', 'src/auth.vue:3', '../a.conf']
  expect([...files, 'user.name', 'a / b.c', 'npm run a.ts', 'example.com/a.zip'].filter(fileOfCode)).toEqual(files)
})
