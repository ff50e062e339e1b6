import { basename, dirname, join } from 'node:path'
import { smallText } from './disk.ts'

const PRIVATE_KEY = /PRIVATE KEY|SECRET-KEY|Static key|PuTTY-User-Key/
const PUBLIC_PARTS = /^-----BEGIN |^(ssh|ecdsa)-\S+ AAAA/m
/** A line of an `.npmrc` with a credential in it, as opposed to the name of a variable that holds one. */
const NPM_CREDENTIAL =
  /^[^#;\n]*(_auth|_authToken|_password)"?[ \t]*=[ \t]*(?!"?\$\{\w+\??\}"?\s*$)\S.*$|^.*:\/\/[^/\s]*:[^/\s]*@.*$/gim
const TEMPLATES = ['.env.example', '.env.sample', '.env.template']

export const withoutNpmCredentials = (text: string): string => text.replace(NPM_CREDENTIAL, '')

/** Whether a file that is named like a secret holds one. In doubt, it does. */
export function holdsSecret(path: string): boolean {
  const text = smallText(path)
  const name = basename(path).toLowerCase()
  if (text === undefined) return true
  if (name === '.npmrc') return withoutNpmCredentials(text) !== text
  // A `.key` that is neither kind may be a bare secret, as Rails's master.key is.
  if (/\.(pem|key)$/.test(name)) return PRIVATE_KEY.test(text) || (text.trim() !== '' && !PUBLIC_PARTS.test(text))
  return !TEMPLATES.some((template) => smallText(join(dirname(path), template)) === text)
}
