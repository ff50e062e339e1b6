type Variables = Readonly<Record<string, string | undefined>>

/**
 * The full path of a program on the PATH of Windows. Given a bare name, Windows looks in the working folder first, and
 * would run a `git.exe` that came with the project. A program that is missing gets a path at which there is nothing.
 */
export function onWindowsPath(
  name: string,
  env: Variables,
  exists: (path: string) => boolean,
  extensions = ['.exe', '.cmd', '.bat'],
): string {
  if (/[\\/]/.test(name)) return name
  const files = [...(name.includes('.') ? [name] : []), ...extensions.map((extension) => name + extension)]
  const candidates = (env.PATH ?? env.Path ?? '')
    .replaceAll('"', '')
    .split(';')
    .filter((folder) => /^([a-z]:|\\)[\\/]/i.test(folder))
    .flatMap((folder) => files.map((file) => `${folder.replace(/[\\/]$/, '')}\\${file}`))
  return candidates.find((path) => exists(path)) ?? candidates[0] ?? name
}
