import { openSession } from '../../app/index.ts'
import { call } from '../../connection/index.ts'
import { attempt, formatBytes, toast } from '../../ui/index.ts'

/** The file crosses to main as one message. */
const LARGEST_FILE = 100_000_000

async function importFile(file: File): Promise<void> {
  const { name, size } = file
  if (size > LARGEST_FILE) {
    throw new Error(`${name} is larger than ${formatBytes(LARGEST_FILE)}. Import it with "weft history import".`)
  }
  const sessionId = await call('history.importFile', { name, text: await file.text() })
  toast(`Imported ${name}.`, { action: { label: 'Open', run: () => openSession(sessionId) } })
}

export function importPickedFiles(): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', accept: '.json', multiple: true })
  input.addEventListener('change', () => {
    for (const file of input.files ?? []) attempt(() => importFile(file))
  })
  input.click()
}
