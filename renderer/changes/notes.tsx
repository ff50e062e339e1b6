import { Banner, Button, Dialog, showDialog } from '../ui/index.ts'

/** Notes name paths that the user may need to copy, so they stay until they are dismissed. */
export function showNotes(title: string, notes: readonly string[]): void {
  if (notes.length === 0) return
  showDialog((close) => (
    <Dialog title={title} onClose={close} footer={<Button onClick={close}>OK</Button>}>
      {notes.map((note) => (
        <Banner key={note} tone="warning">
          {note}
        </Banner>
      ))}
    </Dialog>
  ))
}
