import { messageOf } from '../../../common/errors.ts'
import { openSession } from '../../app/index.ts'
import { call } from '../../connection/index.ts'
import { attempt, Banner, Button, Dialog, formatBytes, plural, showDialog, toast } from '../../ui/index.ts'

/** The file crosses to main as one message. */
const LARGEST_FILE = 100_000_000

async function importFile(file: File): Promise<string> {
  const { name, size } = file
  if (size > LARGEST_FILE) {
    throw new Error(`${name} is larger than ${formatBytes(LARGEST_FILE)}. Import it with "weft history import".`)
  }
  return call('history.importFile', { name, text: await file.text() })
}

/** Failures stay on screen until they have been read, however many files there are. */
async function importFiles(files: readonly File[]): Promise<void> {
  const [imported, failures]: [string[], string[]] = [[], []]
  for (const file of files) {
    await importFile(file).then(
      (sessionId) => imported.push(sessionId),
      (error: unknown) => failures.push(messageOf(error)),
    )
  }
  const [first] = imported
  if (failures.length > 0) {
    showDialog((close) => (
      <Dialog
        title={`${plural(failures.length, 'file was', 'files were')} not imported`}
        description={first && `${plural(imported.length, 'other was', 'others were')} imported.`}
        onClose={close}
        footer={<Button onClick={close}>Done</Button>}
      >
        {failures.map((message, at) => (
          <Banner key={at} tone="warning">
            {message}
          </Banner>
        ))}
      </Dialog>
    ))
  } else if (files.length > 1) toast(`Imported ${plural(files.length, 'session')}.`)
  else if (first) toast(`Imported ${files[0]?.name}.`, { action: { label: 'Open', run: () => openSession(first) } })
}

export function importPickedFiles(): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', accept: '.json', multiple: true })
  input.addEventListener('change', () => attempt(() => importFiles([...(input.files ?? [])])))
  input.click()
}
