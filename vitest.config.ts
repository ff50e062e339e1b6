import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/{unit,integration}/**/*.test.ts'],
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // The default of one second is less than a busy machine needs to start a process.
    expect: { poll: { timeout: 30_000, interval: 20 } },
    maxWorkers: '100%',
  },
})
