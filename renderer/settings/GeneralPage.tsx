import { type ReactNode, useState } from 'react'
import { shortPath, useHost, useSettings } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { attempt, Button, Card, CopyButton, Page, Row, Section, Segmented, TextField } from '../ui/index.ts'
import { Doctor } from './Doctor.tsx'
import { AgentTools } from './AgentTools.tsx'
import styles from './Settings.module.css'
import { ShortcutList } from './Shortcuts.tsx'
import { setTheme, themes } from './theme.ts'

function EditorField({ saved }: { readonly saved: string }): ReactNode {
  const [editor, setEditor] = useState(saved)
  function save(): void {
    if (editor.trim() !== saved)
      attempt(() => call('settings.set', { path: ['editor'], value: editor.trim() || undefined }))
  }
  return (
    <TextField
      label="Editor"
      hideLabel
      mono
      className={styles.editor}
      placeholder="code, zed, cursor…"
      value={editor}
      onChange={setEditor}
      onBlur={save}
      onKeyDown={(event) => event.key === 'Enter' && save()}
    />
  )
}

const Location = ({ title, path }: { readonly title: string; readonly path: string }): ReactNode => (
  <Row
    title={title}
    description={<code>{shortPath(path)}</code>}
    actions={
      <>
        <CopyButton text={path} label={`Copy the path of the ${title.toLowerCase()}`} />
        <Button
          size="small"
          aria-label={`Open the ${title.toLowerCase()}`}
          onClick={() => attempt(() => call('host.openInEditor', { path }))}
        >
          Open
        </Button>
      </>
    }
  />
)

export function GeneralPage(): ReactNode {
  const state = useSettings()
  const host = useHost()
  if (!state || !host) return null
  const { theme = 'system', editor = '' } = state.settings
  return (
    <Page title="General" description={`Weft ${host.version}`}>
      <Card>
        <Row
          title="Theme"
          description="Light, dark, or whichever the system uses."
          actions={
            <Segmented
              label="Theme"
              value={theme}
              options={themes}
              onChange={(next) => attempt(() => setTheme(next))}
            />
          }
        />
        <Row
          title="Editor"
          description="The program that opens files and folders."
          actions={<EditorField key={editor} saved={editor} />}
        />
      </Card>
      <Doctor sandbox={state.settings.sandbox} />
      <AgentTools agentTools={state.settings.agentTools} />
      <Section
        title="Files"
        description="The settings file can be edited by hand. Changes apply at once, and comments are kept."
      >
        <Card>
          <Location title="Settings file" path={state.file} />
          <Location title="Data folder" path={host.dataFolder} />
        </Card>
      </Section>
      <Section title="Keyboard shortcuts">
        <ShortcutList />
      </Section>
    </Page>
  )
}
