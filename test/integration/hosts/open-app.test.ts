import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { untilOutput, Weft } from '../../support/weft.ts'

test.runIf(process.platform === 'linux')('when Chromium aborts at its start, Weft opens in the browser', async () => {
  await using weft = new Weft()
  writeFileSync(join(weft.scratch, 'electron'), '#!/bin/sh\nulimit -c 0\nkill -TRAP $$\n', { mode: 0o755 })
  const { stdout, stderr } = weft.start([], { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: weft.scratch })
  await untilOutput(stderr, /The desktop app cannot start on this system/)
  const page = await fetch((await untilOutput(stdout, /\n/)).trim())
  expect(await page.text()).toContain('<title>Weft')
})
