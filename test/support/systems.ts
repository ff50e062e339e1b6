export const onWindows = process.platform === 'win32'

const REASONS = {
  files: 'It needs file names, modes or links that Windows does not have.',
  shell: 'It needs a POSIX shell or script where Windows takes cmd or a program.',
  signals: 'It needs signals.',
}

/** Skips the running test on Windows, and says why. */
export function notOnWindows(
  { skip }: { skip(this: void, condition: boolean, note: string): void },
  reason: keyof typeof REASONS,
) {
  skip(onWindows, REASONS[reason])
}
