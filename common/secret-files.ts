import picomatch from 'picomatch'

/** Globs for the files that hold secrets, by name or by the last folders of their path. */
export const secretGlobs: readonly string[] = [
  '.env',
  '.env!(*example*|*sample*|*template*|*.dist|*.d.ts)',
  '!(*example*|*sample*|*template*).env',
  'id_{rsa,dsa,ecdsa,ed25519}',
  'id_{rsa,dsa,ecdsa,ed25519}!(*.pub)',
  '*.{pem,key,p8,p12,pfx,ppk,jks,keystore}',
  '{.netrc,_netrc,.npmrc,.pypirc,.pgpass,.git-credentials,.vault-token}',
  '{credentials.json,.credentials.json,*_credentials.json,oauth_creds.json}',
  '{.aws,.cargo,.gem,git}/credentials*',
  '.ssh/!(*.pub|known_hosts*|config)',
  '.gnupg/**',
  '.docker/config.json',
  '.kube/config',
  'gh/hosts.yml',
  '{.codex,opencode}/auth.json',
].map((glob) => `**/${glob}`)

const anyOf = (globs: readonly string[]): RegExp =>
  new RegExp(globs.map((glob) => picomatch.makeRe(glob, { dot: true }).source).join('|'), 'i')

let quick: { readonly names: RegExp; readonly folders: RegExp } | undefined

/** Rules out nearly every file by its name and its folder's, at a fraction of the cost of `isSecretFile`. */
export function maySecret(name: string, folder: string): boolean {
  if (!quick) {
    const parts = secretGlobs.map((glob) => glob.split('/').slice(1))
    const firstOf = (length: number): string[] =>
      parts.flatMap((each) => (each.length === length ? each.slice(0, 1) : []))
    quick = { names: anyOf(firstOf(1)), folders: anyOf(firstOf(2)) }
  }
  return quick.names.test(name) || quick.folders.test(folder)
}

let matcher: ((path: string) => boolean) | undefined

export function isSecretFile(path: string): boolean {
  const parts = path.split(/[\\/]/).slice(-3)
  const [name = '', folder = '', above = ''] = parts.toReversed()
  if (!maySecret(name, folder) && !maySecret('', above)) return false
  matcher ??= picomatch([...secretGlobs], { dot: true, nocase: true })
  return matcher(parts.join('/'))
}
