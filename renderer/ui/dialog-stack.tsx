import { type ReactNode, Suspense, useRef, useState } from 'react'
import { create } from 'zustand'
import { Button } from './Button.tsx'
import { Dialog } from './Dialog.tsx'
import { TextField } from './Field.tsx'

const useDialogs = create<{ open: readonly { id: number; element: ReactNode }[] }>(() => ({ open: [] }))
let lastId = 0

/** Shows a dialog from outside React, such as from a menu or a command. It may be a lazy component. */
export function showDialog(render: (close: () => void) => ReactNode): void {
  const id = ++lastId
  const element = render(() => useDialogs.setState(({ open }) => ({ open: open.filter((other) => other.id !== id) })))
  useDialogs.setState(({ open }) => ({ open: [...open, { id, element }] }))
}

export function Dialogs(): ReactNode {
  return useDialogs((state) => state.open).map(({ id, element }) => <Suspense key={id}>{element}</Suspense>)
}

function ask<Answer>(render: (answer: (value: Answer) => void) => ReactNode): Promise<Answer> {
  return new Promise((resolve) => {
    showDialog((close) =>
      render((value) => {
        close()
        resolve(value)
      }),
    )
  })
}

interface Confirmation {
  readonly title: string
  readonly message?: ReactNode
  /** The verb on the button that confirms. */
  readonly action: string
  readonly danger?: boolean
}

function ConfirmDialog(props: Confirmation & { readonly answer: (confirmed: boolean) => void }): ReactNode {
  const cancel = useRef<HTMLButtonElement>(null)
  return (
    <Dialog
      role="alertdialog"
      size="small"
      title={props.title}
      description={props.message}
      initialFocus={props.danger ? cancel : undefined}
      onClose={() => props.answer(false)}
      footer={
        <>
          <Button ref={cancel} onClick={() => props.answer(false)}>
            Cancel
          </Button>
          <Button variant={props.danger ? 'danger' : 'primary'} onClick={() => props.answer(true)}>
            {props.action}
          </Button>
        </>
      }
    />
  )
}

export const confirm = (confirmation: Confirmation): Promise<boolean> =>
  ask((answer) => <ConfirmDialog {...confirmation} answer={answer} />)

interface TextRequest {
  readonly title: string
  readonly label: string
  readonly value?: string
  readonly action: string
}

function TextDialog(props: TextRequest & { readonly answer: (text: string | undefined) => void }): ReactNode {
  const [text, setText] = useState(props.value ?? '')
  return (
    <Dialog
      size="small"
      title={props.title}
      onClose={() => props.answer(undefined)}
      onSubmit={() => props.answer(text.trim())}
      footer={
        <Button variant="primary" type="submit" disabled={!text.trim()}>
          {props.action}
        </Button>
      }
    >
      <TextField label={props.label} value={text} onChange={setText} onFocus={(event) => event.target.select()} />
    </Dialog>
  )
}

/** Asks for one line of text. Undefined when it is cancelled. */
export const askText = (request: TextRequest): Promise<string | undefined> =>
  ask((answer) => <TextDialog {...request} answer={answer} />)
