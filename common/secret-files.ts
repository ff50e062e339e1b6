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

let matcher: ((path: string) => boolean) | undefined

export function isSecretFile(path: string): boolean {
  matcher ??= picomatch([...secretGlobs], { dot: true, nocase: true })
  return matcher(path.split(/[\\/]/).slice(-3).join('/'))
}
