import { type ReactNode, useMemo } from 'react'
import type { Approval, FileDiff, ItemOf } from '../../../common/transcript/index.ts'
import { shortPath } from '../../app/index.ts'
import { CodeBlock, Diff, PlainText, withoutEscapes } from '../../code/index.ts'
import { Reason } from '../../permissions/index.ts'
import { CopyButton } from '../../ui/index.ts'
import { Attachments } from './Attachments.tsx'
import { useIsSought, useSoughtNumber } from './fields.tsx'
import { Note } from './Note.tsx'
import { Output } from './Output.tsx'
import { PathLink, useFolder } from './PathLink.tsx'
import styles from './rows.module.css'
import { Some } from './Some.tsx'

export function Json({ value }: { readonly value: unknown }): ReactNode {
  const code = useMemo(() => JSON.stringify(value, null, 2) ?? '', [value])
  return <CodeBlock code={code} language="json" maxHeight={260} />
}

const sides = { old: ['context', 'removed'], new: ['context', 'added'] } as const

/** While it has the match it keeps its unchanged lines, since the match may be in one of them. */
function FileEdit({ diff, at }: { readonly diff: FileDiff; readonly at: number }): ReactNode {
  const side = useIsSought(`old:${at}`) ? 'old' : 'new'
  const sought = useIsSought(`${side}:${at}`) && diff.oldText !== diff.newText
  return (
    <div className={styles.panel}>
      <div className={styles.panelBar}>
        <PathLink path={diff.path} field={`file:${at}`} />
        {diff.oldText === null && <span>New file</span>}
        <CopyButton label="Copy new text" text={diff.newText} className={styles.atEnd} />
      </div>
      <div data-field={sought ? `${side}:${at}` : undefined}>
        <Diff {...diff} maxHeight={480} whole={sought} searched={sought ? sides[side] : undefined} />
      </div>
    </div>
  )
}

function approvalText({ state, by, reason }: Approval): string {
  const who = by === 'user' ? 'you' : 'the policy'
  const verdict = {
    waiting: 'Waiting for your approval',
    allowed: `Allowed by ${who}`,
    rejected: `Refused by ${who}`,
    withdrawn: 'The request was withdrawn',
    flagged: 'The agent ran this without asking, and a rule denies it',
  }[state]
  return reason ? `${verdict} · ${reason}` : verdict
}

const isEmpty = (value: unknown): boolean =>
  value == null || (typeof value === 'object' && Object.keys(value).length === 0)

export function ToolDetails({ item }: { readonly item: ItemOf<'tool'> }): ReactNode {
  const { detail, title, input, approval, exitCode, status } = item
  const { command, cwd, url, diffs = [], locations = [] } = detail
  const folder = useFolder()
  const [soughtDiff, soughtPlace] = [useSoughtNumber('file', 'old', 'new'), useSoughtNumber('place')]
  const places = locations
    .map((place, at) => ({ ...place, field: `place:${at}` }))
    .filter(({ path }) => !diffs.some((diff) => diff.path === path))
  const explained = command || diffs.length > 0 || (detail.kind === 'read' && places.length > 0)
  const error = status === 'failed' && exitCode === undefined && !item.output.includes(item.error ?? '') && item.error
  const facts = [
    cwd && cwd !== folder && `In ${shortPath(cwd)}`,
    exitCode !== undefined && `Exit status ${exitCode}`,
    !item.output &&
      !item.content?.length &&
      !error &&
      diffs.length === 0 &&
      (status === 'running' ? 'No output yet' : 'No output'),
  ].filter(Boolean)

  return (
    <>
      {command && title && !title.includes(command.slice(0, 40)) && (
        <p className={styles.facts} data-field="title">
          {title}
        </p>
      )}
      {command && (
        <div data-field="command">
          <CodeBlock code={command} language="bash" maxHeight={command.length > 200 ? 200 : undefined} />
        </div>
      )}
      {url && <Attachments blocks={[{ type: 'resource_link', uri: url, name: url }]} />}
      {places.length > 0 && (
        <div className={styles.paths}>
          <Some of={places} including={soughtPlace} draw={(place, key) => <PathLink key={key} {...place} />} />
        </div>
      )}
      {!explained && !isEmpty(input) && <Json value={input} />}
      <Some
        of={diffs}
        first={8}
        including={soughtDiff}
        draw={(diff, at) => <FileEdit key={at} at={at} diff={diff} />}
      />
      {item.output && <Output item={item} />}
      {item.content && <Attachments blocks={item.content} />}
      {error && (
        <Note
          tone="danger"
          title={
            <div data-field="error">
              <PlainText text={withoutEscapes(error)} />
            </div>
          }
        />
      )}
      {facts.length > 0 && <p className={styles.facts}>{facts.join(' · ')}</p>}
      {approval && (
        <p className={styles.facts}>
          <Reason text={approvalText(approval)} />
        </p>
      )}
    </>
  )
}
