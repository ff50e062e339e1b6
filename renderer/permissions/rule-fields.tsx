import { type ReactNode, type Ref, useState } from 'react'
import { parseCommandPattern } from '../../common/command-pattern.ts'
import { type Rule, RuleEffect, ruleFields, type RuleProblem, ruleProblem } from '../../common/rules.ts'
import { ToolKind } from '../../common/transcript/index.ts'
import { Checkbox, Segmented, Select, TextField } from '../ui/index.ts'
import { ANY, chosen, useAgentOptions, useProjectOptions } from './choices.tsx'
import styles from './permissions.module.css'
import { EFFECT_LABELS } from './verdict-text.tsx'

const SUBJECTS = {
  command: {
    label: 'Command',
    placeholder: 'git push *',
    description: 'Word by word. A last * stands for any further arguments, or none.',
  },
  path: {
    label: 'Path',
    placeholder: 'secrets/**',
    description: 'A glob, from the session’s folder unless it starts with / or ~.',
  },
  host: {
    label: 'Host',
    placeholder: '*.example.org',
    description: '*. stands for any subdomain. Add a port for a service on this machine: localhost:5432.',
  },
  tool: {
    label: 'Tool',
    placeholder: 'create_issue',
    description: 'The name of a tool, such as one from an MCP server.',
  },
}
type Subject = keyof typeof SUBJECTS
const subjects = Object.keys(SUBJECTS) as Subject[]

/** A rule as it is saved: trimmed, without empty fields. */
export function tidy(draft: Rule): Rule {
  const fields = ruleFields.flatMap((name) => (draft[name]?.trim() ? [[name, draft[name].trim()] as const] : []))
  const outside = draft.outside && draft.effect === 'allow' && draft.command !== undefined
  return { effect: draft.effect, ...Object.fromEntries(fields), ...(outside && { outside }) }
}

export function draftProblem(draft: Rule): RuleProblem | undefined {
  const rule = tidy(draft)
  // An emptied field must not leave a rule that allows everything in a project.
  const emptied = subjects.find((name) => draft[name] !== undefined && rule[name] === undefined)
  if (emptied && !rule.kind && subjects.every((name) => !rule[name]))
    return { field: emptied, message: `Type a ${emptied}, or choose a kind.` }
  const words =
    rule.effect === 'allow' && rule.command && !/['"\\]/.test(rule.command)
      ? parseCommandPattern(rule.command).words
      : []
  if (words.some((word) => word.includes('*')))
    return { field: 'command', message: 'In an allow rule, * works only as the last word, after a space.' }
  return ruleProblem(rule)
}

interface DraftProps {
  readonly draft: Rule
  readonly onChange: (change: Partial<Rule>) => void
}

const subjectsOf = (draft: Rule): [Subject, ...Subject[]] => {
  const [first = 'command', ...others] = subjects.filter((name) => draft[name] !== undefined)
  return [first, ...others]
}

export function EffectFields({ draft, onChange }: DraftProps): ReactNode {
  const [subject] = subjectsOf(draft)
  return (
    <div className={styles.fields}>
      <Segmented
        label="Effect"
        value={draft.effect}
        options={RuleEffect.literals.map((value) => ({ value, label: EFFECT_LABELS[value] }))}
        onChange={(effect) => onChange({ effect })}
      />
      <Segmented
        label="Match by"
        value={subject}
        options={subjects.map((value) => ({ value, label: SUBJECTS[value].label }))}
        onChange={(next) => onChange({ [subject]: undefined, [next]: draft[next] ?? draft[subject] ?? '' })}
      />
    </div>
  )
}

interface SubjectProps extends DraftProps {
  /** One of several rules, which has no field for its kind and needs no hint of its own. */
  readonly brief: boolean
  readonly fieldRef?: Ref<HTMLInputElement>
}

export function SubjectFields({ draft, brief, fieldRef, onChange }: SubjectProps): ReactNode {
  const [touched, setTouched] = useState(false)
  const problem = draftProblem(draft)
  return subjectsOf(draft).map((name, index) => (
    <TextField
      key={index}
      mono
      {...SUBJECTS[name]}
      {...(brief && { description: undefined, label: SUBJECTS[name].label + (draft.kind ? ` to ${draft.kind}` : '') })}
      ref={index === 0 ? fieldRef : undefined}
      value={draft[name] ?? ''}
      error={problem?.field === name && (touched || draft[name]) ? problem.message : undefined}
      onChange={(value) => {
        setTouched(true)
        onChange({ [name]: value })
      }}
    />
  ))
}

export function OutsideField({ draft, onChange }: DraftProps): ReactNode {
  if (draft.effect !== 'allow' || draft.command === undefined) return null
  return (
    <Checkbox
      label="Also outside the sandbox"
      description="There it has your keys and logins, and so do any hooks or scripts that it runs."
      checked={draft.outside ?? false}
      onChange={(outside) => onChange({ outside })}
    />
  )
}

export function ScopeFields({ draft, brief, onChange }: DraftProps & { readonly brief: boolean }): ReactNode {
  const agents = useAgentOptions('Every agent')
  const [firstProject] = useState(draft.project)
  const projects = useProjectOptions('Every project', firstProject)
  return (
    <div className={styles.columns}>
      <Select
        label="Project"
        value={draft.project ?? ANY}
        options={projects}
        onChange={(value) => onChange({ project: chosen(value) })}
      />
      <Select
        label="Agent"
        value={draft.agent ?? ANY}
        options={agents}
        onChange={(value) => onChange({ agent: chosen(value) })}
      />
      {!brief && (
        <Select<ToolKind | typeof ANY>
          label="Kind"
          value={draft.kind ?? ANY}
          options={[{ value: ANY, label: 'Any kind' }, ...ToolKind.literals.map((value) => ({ value, label: value }))]}
          onChange={(value) => onChange({ kind: chosen<ToolKind>(value) })}
        />
      )}
    </div>
  )
}
