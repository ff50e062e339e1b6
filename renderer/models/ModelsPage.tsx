import { type ReactNode, useEffect } from 'react'
import type { ModelInfo } from '../../common/contract/models.ts'
import { runCommand, useSettings } from '../app/index.ts'
import { useCall } from '../connection/index.ts'
import { Banner, Card, Page, Row, Section, showDialog, toast } from '../ui/index.ts'
import { ModelDialog } from './ModelDialog.tsx'
import { ModelRow } from './ModelRow.tsx'
import styles from './models.module.css'
import { type Preset, presetOf, presets } from './presets.ts'

export default function ModelsPage(): ReactNode {
  const { value: list, error, reload } = useCall('models.list', {})
  const settings = useSettings()
  useEffect(reload, [settings, reload])

  function onSaved(): void {
    reload()
    if (list?.models.length === 0)
      toast('Coder now has a model.', { action: { label: 'Start a session', run: () => runCommand('session.new') } })
  }

  function open(preset: Preset, saved?: ModelInfo): void {
    if (list) showDialog((close) => <ModelDialog {...{ preset, saved, list, onSaved }} onClose={close} />)
  }

  const isDefaultMissing =
    list?.defaultModel !== undefined && !list.models.some(({ name }) => name === list.defaultModel)
  return (
    <Page
      title="Models"
      description="What Coder, Reviewer and your own agents think with. Other agents bring their own."
    >
      {error && <Banner tone="danger">{error.message}</Banner>}
      {isDefaultMissing && (
        <Banner tone="warning">
          The default model, {list.defaultModel}, is not set up. Add it, or make another the default.
        </Banner>
      )}
      {list && (
        <>
          <Section title="Your models">
            <Card>
              {list.models.length === 0 && (
                <Row
                  title="No model yet"
                  description="Add one below. ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY in your environment also works, with no set-up."
                />
              )}
              {list.models.map((info) => (
                <ModelRow
                  key={`${info.name} ${info.key}`}
                  info={info}
                  isDefault={info.name === list.defaultModel}
                  hasKeychain={list.hasKeychain}
                  onEdit={() => open(presetOf(info.settings), info)}
                  onChange={reload}
                />
              ))}
            </Card>
          </Section>
          <Section title="Add a model">
            <div className={styles.presets}>
              {presets.map((preset) => (
                <button key={preset.id} type="button" className={styles.preset} onClick={() => open(preset)}>
                  {preset.title} <span>{preset.description}</span>
                </button>
              ))}
            </div>
          </Section>
        </>
      )}
    </Page>
  )
}
