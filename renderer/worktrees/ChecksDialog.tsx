import { type ReactNode, useState } from 'react'
import type { ProjectSettings } from '../../common/settings.ts'
import { call } from '../connection/index.ts'
import { useAgentOptions } from '../handoff/index.ts'
import { Banner, baseName, Button, Checkbox, Dialog, Select, showDialog, useSubmit } from '../ui/index.ts'
import { type CheckChoices, CheckFields } from './CheckFields.tsx'
import { projectSettings } from './project-settings.ts'

const NOBODY = ':nobody'

interface ChecksDialogProps {
  readonly folder: string
  /** The saved check, or else Weft's proposal. */
  readonly check: string
  /** Names the button when the check is about to be run. */
  readonly action?: string
  readonly onClose: (saved: boolean) => void
}

function ChecksDialog({ folder, check, action, onClose }: ChecksDialogProps): ReactNode {
  const [choices, setChoices] = useState((): CheckChoices & Pick<ProjectSettings, 'checkOutside' | 'reviewer'> => {
    const { checkAfterTurn = 'off', checkOutside, reviewer } = projectSettings(folder)
    return { check, checkAfterTurn, checkOutside, reviewer }
  })
  const agents = useAgentOptions()
  const change = (some: Partial<typeof choices>): void => setChoices({ ...choices, ...some })
  const { busy, error, submit } = useSubmit(async () => {
    // Unset, it reads as off but still checks the runs of a fan-out, so it is saved only once it is chosen.
    const isDefault = choices.checkAfterTurn === 'off' && projectSettings(folder).checkAfterTurn === undefined
    const checkAfterTurn = isDefault ? undefined : choices.checkAfterTurn
    await call('workspace.remember', { folder, ...choices, checkAfterTurn, check: choices.check.trim() })
    onClose(true)
  })
  return (
    <Dialog
      title={`Checks for ${baseName(folder)}`}
      description="They hold for every task of this project."
      onClose={() => onClose(false)}
      onSubmit={submit}
      footer={
        <Button variant="primary" type="submit" busy={busy} disabled={action !== undefined && !choices.check.trim()}>
          {action ?? 'Save'}
        </Button>
      }
    >
      {error && <Banner tone="danger">{error}</Banner>}
      <CheckFields value={choices} onChange={change} />
      <Checkbox
        label="Run the check outside the sandbox"
        description="For tests that need Docker or the network. It runs the agent’s code with all your rights."
        checked={choices.checkOutside ?? false}
        onChange={(checkOutside) => change({ checkOutside })}
      />
      <Select
        label="Review by a second agent"
        description="It reviews each task before that reads as ready, and comments on the lines."
        value={choices.reviewer || NOBODY}
        options={[{ value: NOBODY, label: 'None' }, ...agents]}
        onChange={(agent) => change({ reviewer: agent === NOBODY ? '' : agent })}
      />
    </Dialog>
  )
}

/** Gives whether the user saved. */
export async function openProjectChecks(folder: string, action?: string): Promise<boolean> {
  const info = await call('workspace.inspect', { folder })
  const check = info.off === undefined ? info.preparation.check : (projectSettings(folder).check ?? '')
  return new Promise((resolve) =>
    showDialog((close) => (
      <ChecksDialog
        {...{ folder, check, action }}
        onClose={(saved) => {
          close()
          resolve(saved)
        }}
      />
    )),
  )
}
