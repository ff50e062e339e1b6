import { ArrowRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Preview } from '../../common/approvals.ts'
import type { Rule } from '../../common/rules.ts'
import { shownPath } from '../app/index.ts'
import { useCall } from '../connection/index.ts'
import { Banner, formatAge, plural } from '../ui/index.ts'
import styles from './permissions.module.css'
import { useSettled } from './use-settled.ts'
import { EffectBadge, spelledOut } from './verdict-text.tsx'

function summaryOf({ examined, counts: { allow, ask, deny } }: Preview): string {
  if (examined === 0) return 'The audit log is empty, so there is nothing to try this on yet.'
  const past = plural(examined, 'past request')
  const changes = [
    allow && `allowed ${allow.toLocaleString('en')}`,
    ask && `asked about ${ask.toLocaleString('en')}`,
    deny && `denied ${deny.toLocaleString('en')}`,
  ].filter(Boolean)
  return changes.length > 0
    ? `Of ${past}, this would have ${changes.join(' and ')}.`
    : `Of ${past}, this would have changed none.`
}

/** What rules would have changed in the audit log. None are given while a draft has a problem. */
export function RulePreview({
  rules,
  replaces,
}: {
  readonly rules?: readonly Rule[]
  readonly replaces?: Rule
}): ReactNode {
  const { value, error } = useCall('policy.preview', useSettled(rules && { rules, replaces }))
  const preview = rules && value
  return (
    <div role="group" aria-label="Preview" className={styles.preview}>
      {preview?.warning && <Banner tone="warning">{preview.warning}</Banner>}
      <p aria-live="polite">
        {error?.message ??
          (preview
            ? summaryOf(preview)
            : rules
              ? 'Looking through the audit log…'
              : 'A preview over the audit log appears here.')}
      </p>
      {preview && preview.changes.length > 0 && (
        <ul tabIndex={0} aria-label="Requests that would change">
          {preview.changes.map(({ entry, effect }) => (
            <li key={entry.id}>
              <code className="truncate" data-tooltip={entry.subject.slice(0, 400)}>
                {spelledOut(shownPath(entry.subject.slice(0, 400), entry.cwd))}
              </code>
              <span className={styles.faint}>
                {entry.agent} · {(entry.outcome === 'unasked' || entry.outcome === 'flagged') && 'ran unasked · '}
                {formatAge(entry.at)}
              </span>
              <EffectBadge effect={entry.effect} />
              <ArrowRight size={12} role="img" aria-label="becomes" />
              <EffectBadge effect={effect} />
            </li>
          ))}
        </ul>
      )}
    </div>
  )
}
