export const onWindows = process.platform === 'win32'

/** Why a test cannot run on Windows, for `skip`. */
export const NOT_ON_WINDOWS = {
  files: 'It needs file names, modes or links that Windows does not have.',
  shell: 'Its commands are for a POSIX shell.',
  signals: 'It needs signals and process groups.',
  sandbox: 'Windows has no sandbox.',
  paths: 'It names files of a POSIX system.',
}
