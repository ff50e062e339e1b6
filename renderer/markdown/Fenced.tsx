import type { ReactNode } from 'react'
import { isDrawn } from '../../common/markdown/dialect.ts'
import { CodeBlock } from '../code/index.ts'
import { Diagram } from './figures/Diagram.tsx'
import { Formula } from './figures/Formula.tsx'

interface FencedProps {
  readonly code: string
  readonly language?: string
  readonly growing?: boolean
}

/** What a code fence holds: code, a formula or a diagram. The last two are drawn once they are whole. */
export function Fenced({ code, language, growing }: FencedProps): ReactNode {
  if (!isDrawn(language)) return <CodeBlock code={code} language={language} streaming={growing} />
  if (growing) {
    return (
      <div data-unread>
        <CodeBlock code={code} streaming />
      </div>
    )
  }
  return language === 'math' ? <Formula tex={code} display /> : <Diagram key={code} source={code} />
}
