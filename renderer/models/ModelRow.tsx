import { Ellipsis, KeyRound, Pencil, Star, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ModelInfo } from '../../common/contract/models.ts'
import { call } from '../connection/index.ts'
import { attempt, Badge, Button, confirm, IconButton, Menu, Row } from '../ui/index.ts'
import { presetOf } from './presets.ts'
import { TrialResult } from './TrialResult.tsx'
import { useTrial } from './use-trial.ts'

interface ModelRowProps {
  readonly info: ModelInfo
  readonly isDefault: boolean
  readonly hasKeychain: boolean
  readonly onEdit: () => void
  readonly onChange: () => void
}

function describe({ settings, endpoint, key, keyVariable }: ModelInfo, hasKeychain: boolean): string {
  const preset = presetOf(settings)
  const place = endpoint && endpoint !== preset.settings.baseUrl ? endpoint : preset.title
  const stored = hasKeychain ? 'Key stored' : 'Key stored until Weft quits'
  const keys = { stored, variable: `Key from ${keyVariable}`, missing: undefined, none: undefined }
  return [settings.model, place, keys[key]].filter(Boolean).join(' · ')
}

export function ModelRow({ info, isDefault, hasKeychain, onEdit, onChange }: ModelRowProps): ReactNode {
  const { name, settings, key, fromEnvironment } = info
  const [trial, runTrial] = useTrial({ name, model: settings })
  const change = (work: () => Promise<unknown>) => (): void => attempt(() => work().then(onChange))

  async function remove(): Promise<void> {
    const message =
      key === 'stored' ? 'Its stored key is removed with it.' : 'Sessions that use it will need another model.'
    if (await confirm({ title: `Remove ${name}?`, message, action: 'Remove', danger: true }))
      await call('models.remove', { name })
  }

  return (
    <Row
      title={
        <>
          <span className="truncate">{name}</span>
          {isDefault && <Badge tone="accent">Default</Badge>}
          {key === 'missing' && <Badge tone="warning">Needs a key</Badge>}
        </>
      }
      description={describe(info, hasKeychain)}
      actions={
        <>
          {key === 'missing' ? (
            <Button size="small" aria-label={`Add key for ${name}`} onClick={onEdit}>
              Add key
            </Button>
          ) : (
            <Button size="small" aria-label={`Test ${name}`} busy={trial?.state === 'running'} onClick={runTrial}>
              Test
            </Button>
          )}
          <Menu
            trigger={<IconButton size="small" icon={Ellipsis} label={`Actions for ${name}`} />}
            items={[
              { label: 'Edit…', icon: Pencil, run: onEdit },
              !isDefault && {
                label: 'Make default',
                icon: Star,
                run: change(() => call('settings.set', { path: ['defaultModel'], value: name })),
              },
              key === 'stored' && {
                label: 'Forget the key',
                icon: KeyRound,
                run: change(() => call('models.forgetKey', { name })),
              },
              !fromEnvironment && { label: 'Remove…', icon: Trash2, danger: true, run: change(remove) },
            ]}
          />
        </>
      }
    >
      <TrialResult trial={trial} />
    </Row>
  )
}
