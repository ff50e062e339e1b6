import { type ReactNode, type Ref, useState } from 'react'
import { parseCommandPattern } from '../../common/command-pattern.ts'
import { type Rule, RuleEffect, ruleFields, type RuleProblem, ruleProblem } from '../../common/rules.ts'
import { ToolKind } from '../../common/transcript/index.ts'
import { Segmented, Select, TextField } from '../ui/index.ts'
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
  host: { label: 'Host', placeholder: '*.example.org', description: '*. stands for any subdomain.' },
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
  return { effect: draft.effect, ...Object.fromEntries(fields) }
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

interface RuleFormProps {
  readonly draft: Rule
  readonly fixedEffect?: boolean
  readonly fieldRef?: Ref<HTMLInputElement>
  readonly onChange: (draft: Rule) => void
}

export function RuleForm({ draft, fixedEffect, fieldRef, onChange }: RuleFormProps): ReactNode {
  const [touched, setTouched] = useState(false)
  const problem = draftProblem(draft)
  const agents = useAgentOptions('Every agent')
  const [firstProject] = useState(draft.project)
  const projects = useProjectOptions('Every project', firstProject)
  const named = subjects.filter((name) => draft[name] !== undefined)
  const [subject = 'command'] = named

  return (
    <>
      {!fixedEffect && (
        <div className={styles.fields}>
          <Segmented
            label="Effect"
            value={draft.effect}
            options={RuleEffect.literals.map((value) => ({ value, label: EFFECT_LABELS[value] }))}
            onChange={(effect) => onChange({ ...draft, effect })}
          />
          <Segmented
            label="Match by"
            value={subject}
            options={subjects.map((value) => ({ value, label: SUBJECTS[value].label }))}
            onChange={(next) =>
              onChange({ ...draft, [subject]: undefined, [next]: draft[next] ?? draft[subject] ?? '' })
            }
          />
        </div>
      )}
      {(named.length > 0 ? named : [subject]).map((name, index) => (
        <TextField
          key={index}
          mono
          {...SUBJECTS[name]}
          ref={index === 0 ? fieldRef : undefined}
          value={draft[name] ?? ''}
          error={problem?.field === name && (touched || draft[name]) ? problem.message : undefined}
          onChange={(value) => {
            setTouched(true)
            onChange({ ...draft, [name]: value })
          }}
        />
      ))}
      <div className={styles.columns}>
        <Select
          label="Project"
          value={draft.project ?? ANY}
          options={projects}
          onChange={(value) => onChange({ ...draft, project: chosen(value) })}
        />
        <Select
          label="Agent"
          value={draft.agent ?? ANY}
          options={agents}
          onChange={(value) => onChange({ ...draft, agent: chosen(value) })}
        />
        <Select<ToolKind | typeof ANY>
          label="Kind"
          value={draft.kind ?? ANY}
          options={[{ value: ANY, label: 'Any kind' }, ...ToolKind.literals.map((value) => ({ value, label: value }))]}
          onChange={(value) => onChange({ ...draft, kind: chosen<ToolKind>(value) })}
        />
      </div>
    </>
  )
}
