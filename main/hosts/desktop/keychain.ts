import { Effect } from 'effect'
import { safeStorage } from 'electron'
import type { Cipher } from '../../settings/index.ts'

const cipher: Cipher = {
  encrypt: (text) => safeStorage.encryptStringAsync(text),
  decrypt: async (bytes) => (await safeStorage.decryptStringAsync(bytes)).result,
}

async function isReal(): Promise<boolean> {
  if (!(await safeStorage.isAsyncEncryptionAvailable())) return false
  // With no secret store on Linux, Chromium encrypts with a password that everyone knows, and marks that with "v10".
  return process.platform !== 'linux' || !(await cipher.encrypt('probe')).toString('latin1').startsWith('v10')
}

export const systemKeychain: Effect.Effect<Cipher | undefined> = Effect.tryPromise(isReal).pipe(
  Effect.map((real) => (real ? cipher : undefined)),
  Effect.orElseSucceed(() => undefined),
)
