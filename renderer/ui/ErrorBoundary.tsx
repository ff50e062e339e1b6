import { TriangleAlert } from 'lucide-react'
import { Component, type ReactNode, Suspense } from 'react'
import { messageOf } from '../../common/errors.ts'
import { Button } from './Button.tsx'
import { EmptyState } from './layout.tsx'

interface Props {
  /** What is inside, as the subject of a sentence: "This pane". */
  readonly name: string
  readonly children: ReactNode
}

/** Keeps a crash, or the wait for a lazy screen, inside one part of the window. */
export class ErrorBoundary extends Component<Props, { readonly crash?: string }> {
  override state: { readonly crash?: string } = {}

  static getDerivedStateFromError(error: unknown): { crash: string } {
    return { crash: messageOf(error) }
  }

  override render(): ReactNode {
    if (this.state.crash === undefined) return <Suspense>{this.props.children}</Suspense>
    return (
      <EmptyState
        icon={TriangleAlert}
        title={`${this.props.name} could not be shown`}
        description={
          <>
            <p>Nothing is lost, and agents keep working.</p>
            <code role="alert">{this.state.crash.slice(0, 300)}</code>
          </>
        }
        actions={
          <>
            <Button onClick={() => this.setState({ crash: undefined })}>Try again</Button>
            <Button variant="ghost" onClick={() => location.reload()}>
              Reload the window
            </Button>
          </>
        }
      />
    )
  }
}
