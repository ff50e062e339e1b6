import { type ComponentProps, type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react'
import type { ModelInfo, ModelList } from '../../common/contract/models.ts'
import { isLoopback, needsKey } from '../../common/providers.ts'
import { call, useCall } from '../connection/index.ts'
import { Banner, Button, Dialog, freeName, TextField, useSubmit } from '../ui/index.ts'
import { formOf, isSameServer, type ModelForm, settingsOf } from './model-form.ts'
import styles from './models.module.css'
import type { Preset } from './presets.ts'
import { TrialResult } from './TrialResult.tsx'
import { useTrial } from './use-trial.ts'

interface ModelDialogProps {
  readonly preset: Preset
  /** The model to edit. Without it, one is added. */
  readonly saved?: ModelInfo
  readonly list: ModelList
  readonly onSaved: () => void
  readonly onClose: () => void
}

const NOT_BLANK = { required: true, pattern: '.*\\S.*' }
const ADDRESS = { type: 'url', pattern: 'https?://.+', title: 'An http or https address', mono: true }
const COUNT = { type: 'number', min: 1, placeholder: 'Automatic' }

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' })

function KeyNote({ preset, list }: Pick<ModelDialogProps, 'preset' | 'list'>): ReactNode {
  return (
    <>
      {list.hasKeychain
        ? 'Encrypted with your system’s keychain.'
        : 'There is no keychain here, so the key is kept only until Weft quits. To keep it, use a key variable under More.'}{' '}
      {preset.keyPage && (
        <a href={preset.keyPage} target="_blank" rel="noreferrer">
          Get a key
        </a>
      )}
    </>
  )
}

function keyPlaceholder(saved: ModelInfo | undefined, isNeeded: boolean, provider: string): string | undefined {
  if (saved?.key === 'stored') return 'Stored. Type to replace it.'
  if (saved?.key === 'variable') return `From ${saved.keyVariable}`
  if (provider === 'bedrock') return 'Optional: without one, your AWS credentials are used'
  return isNeeded ? undefined : 'Optional'
}

export function ModelDialog({ preset, saved, list, onSaved, onClose }: ModelDialogProps): ReactNode {
  const taken = list.models.map(({ name }) => name)
  const [form, setForm] = useState(() =>
    formOf(saved?.name ?? freeName(preset.id, taken), saved?.settings ?? preset.settings),
  )
  const [modelEdited, setModelEdited] = useState(false)
  const modelInput = useRef<HTMLInputElement>(null)
  const suggestions = useId()

  const { provider } = preset.settings
  const isServer = provider === 'openai-compatible'
  const local = useCall(
    'models.local',
    isServer && isLoopback(form.baseUrl) ? { baseUrl: form.baseUrl.trim() } : undefined,
  )
  const known = useCall('models.known', { provider, baseUrl: preset.settings.baseUrl })
  const offered = form.model || modelEdited ? '' : (local.value?.[0] ?? '')
  const values = { ...form, model: form.model || offered }
  // The server's first model may be filled in while the field has the focus. Selecting it lets typing replace it.
  useLayoutEffect(() => {
    if (offered && modelInput.current === document.activeElement) modelInput.current?.select()
  }, [offered])
  const draft = { name: form.name.trim(), model: settingsOf(provider, values), key: form.key.trim() || undefined }
  const [trial, runTrial] = useTrial(draft)

  const field = (name: keyof ModelForm): Pick<ComponentProps<typeof TextField>, 'value' | 'onChange'> => ({
    value: values[name],
    onChange(value) {
      if (name === 'model') setModelEdited(true)
      setForm((current) => ({ ...current, [name]: value }))
    },
  })

  const { error, submit } = useSubmit(async () => {
    if (!saved && taken.includes(draft.name)) throw new Error(`There is already a model named ${draft.name}.`)
    await call('models.save', draft)
    onSaved()
    onClose()
  })

  const isNeeded = needsKey(draft.model)
  const leavesKey = saved?.key === 'stored' && !isSameServer(saved.settings, draft.model)
  const asksAddress = isServer && !preset.keyPage
  const isLocalPreset = isLoopback(preset.settings.baseUrl ?? '')
  const address = (
    <TextField
      label="Address"
      required={isServer}
      placeholder={isServer ? 'https://example.com/v1' : 'The provider’s own'}
      {...ADDRESS}
      {...field('baseUrl')}
    />
  )
  const key = (
    <TextField
      label="API key"
      type="password"
      mono
      placeholder={keyPlaceholder(leavesKey ? undefined : saved, isNeeded, provider)}
      description={<KeyNote preset={preset} list={list} />}
      {...field('key')}
    />
  )

  return (
    <Dialog
      title={saved ? `Edit ${saved.name}` : `Add a model: ${preset.title}`}
      onClose={onClose}
      onSubmit={submit}
      action={{ label: 'Save' }}
      footer={
        <Button
          className={styles.test}
          busy={trial?.state === 'running'}
          onClick={() => modelInput.current?.form?.reportValidity() && runTrial()}
        >
          Test
        </Button>
      }
    >
      {asksAddress && address}
      {!isLocalPreset && key}
      <div className={styles.pair}>
        <TextField
          label="Model"
          ref={modelInput}
          list={suggestions}
          mono
          description={
            local.error
              ? 'No list of models came from this address. Is the server running?'
              : 'The provider’s id for it.'
          }
          {...NOT_BLANK}
          {...field('model')}
        />
        {!saved && <TextField label="Name" description="What Weft calls it." {...NOT_BLANK} {...field('name')} />}
      </div>
      <datalist id={suggestions}>
        {(local.value ?? known.value)?.map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      {provider === 'bedrock' && (
        <TextField label="Region" mono placeholder="From your AWS configuration" {...field('region')} />
      )}
      <details className={styles.more} onInvalid={({ currentTarget }) => (currentTarget.open = true)}>
        <summary>More</summary>
        <div className={styles.stack}>
          {!asksAddress && address}
          {isLocalPreset && key}
          <TextField
            label="Key variable"
            mono
            pattern="[A-Za-z_][A-Za-z0-9_]{0,59}"
            title="The name of a variable, not the key itself"
            description="The name of an environment variable that holds the key."
            {...field('apiKeyEnv')}
          />
          <div className={styles.pair}>
            <TextField label="Context size" description="In tokens." {...COUNT} {...field('contextWindow')} />
            <TextField label="Longest answer" description="In tokens." {...COUNT} {...field('maxTokens')} />
          </div>
        </div>
      </details>
      {leavesKey && !draft.key && (
        <div ref={reveal}>
          <Banner tone="warning">
            Saving this address deletes the stored key, which is never sent to another server. To go on using it, type
            it again.
          </Banner>
        </div>
      )}
      {(error || (trial && trial.state !== 'running')) && (
        <div ref={reveal} className={styles.stack}>
          <TrialResult trial={trial} />
          {error && <Banner tone="danger">{error}</Banner>}
        </div>
      )}
    </Dialog>
  )
}
