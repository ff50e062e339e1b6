export interface PatternCheck {
  readonly name: string
  readonly pattern: string
  readonly text: string
}

/** As JSON Schema has it: with Unicode, and anywhere in the text. An invalid pattern accepts every answer. */
function passes({ pattern, text }: PatternCheck): boolean {
  try {
    return new RegExp(pattern, 'u').test(text)
  } catch {
    return true
  }
}

self.onmessage = ({ data: checks }: MessageEvent<readonly PatternCheck[]>) => {
  self.postMessage('started')
  for (const check of checks) if (!passes(check)) self.postMessage(check)
  self.postMessage('done')
}
