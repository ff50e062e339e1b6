import { smallText } from '../policy/index.ts'
import { BLANK } from '../settings/index.ts'

/** The folders of a home in which programs keep secrets. */
export const SECRET_PLACES = [
  '.ssh .aws .kube .docker .cargo .gem .config/gh .config/git .config/gcloud',
  '.claude .codex .gemini .qwen .local/share/opencode',
].flatMap((line) => line.split(' '))

/** Secrets in a home that no name gives away. The rest of `.gnupg` stays, so that gpg reaches its agent. */
export const SECRET_STORES = [
  '.gnupg/private-keys-v1.d .gnupg/secring.gpg .gnupg/openpgp-revocs.d .password-store',
  '.aws/sso/cache .aws/cli/cache .config/gcloud/credentials.db .config/gcloud/access_tokens.db',
  '.config/gcloud/legacy_credentials .local/share/keyrings',
].flatMap((line) => line.split(' '))

/** What a package manager logs in with. */
export const isRegistryLogin = (path: string): boolean =>
  /\/(\.npmrc|\.pypirc|\.netrc|\.(cargo|gem)\/credentials[^/]*)$/.test(path)

export const isKeyFile = (path: string): boolean => /\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$|\/id_[^/]*$/i.test(path)

/** A function that blanks what these secret files hold. */
export function blankerFor(paths: readonly string[]): (output: string) => string {
  const values = paths.flatMap((path) =>
    (smallText(path) ?? '').split(/\r?\n/).flatMap((line) => {
      if (/^\s*(#|;|-----)/.test(line)) return []
      const [, name = '', given = line] =
        /^(.*?)=(?!=*$)(.*)$/.exec(line) ?? /^(\s*"?[\w-]+"?):\s(.*)$/.exec(line) ?? []
      const value = /^\s*(["'])(.*)\1/.exec(given)?.[2] ?? given.replace(/\s#.*/, '').trim()
      // Blanking `true`, `3000` or `production` would only damage the output.
      const isPlain = /pass|secret|key|token|auth/i.test(name) ? value.length < 4 : /^(.{0,7}|[a-z]{1,12})$/.test(value)
      const password = /(?:\bpassword\s+|:\/\/[^/:\s]*:)([^@\s]{4,})/.exec(line)?.[1]
      return [...(isPlain ? [] : [value]), ...(password ? [password] : [])]
    }),
  )
  const longestFirst = [...new Set(values)].sort((a, b) => b.length - a.length)
  return (output) => longestFirst.reduce((text, value) => text.replaceAll(value, BLANK), output)
}
