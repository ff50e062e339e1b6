import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { AgentInfo, LoginMethod } from '../../common/agents.ts'
import type { WeftError } from '../../common/errors.ts'
import { subscribe } from '../connection/index.ts'
import { LoginTerminal } from '../terminal/index.ts'
import { Button, Card, Dialog, Row, toast } from '../ui/index.ts'
import { check } from './activity.ts'
import styles from './agents.module.css'
import { Waiting } from './Waiting.tsx'

/** Some logins draw a whole screen, and garble it on fewer than 24 rows. */
const SIZE = { columns: 100, rows: innerHeight > 850 ? 32 : 24 }
const LATEST_OUTPUT = 20_000

// oxlint-disable-next-line no-control-regex -- an address ends where a terminal's escape sequence begins
const ADDRESS = /https?:\/\/[^\s"'<>\x00-\x1f]+(?=[\s"'<>\x00-\x1f])/g

interface AttemptProps {
  readonly agent: AgentInfo
  readonly method: LoginMethod
  readonly onDone: () => void
}

function Attempt({ agent: { id, name }, method, onDone }: AttemptProps): ReactNode {
  const [output, setOutput] = useState('')
  const [error, setError] = useState<WeftError>()

  useEffect(
    () =>
      subscribe('agents.login', () => ({ agent: id, method: method.id, ...SIZE }), {
        once: true,
        onValue: (text) => setOutput((before) => before + text),
        onError: setError,
        onEnd: () => {
          toast(`Logged in to ${name}`, { tone: 'success' })
          onDone()
        },
      }),
    [id, name, method.id, onDone],
  )

  const address = output
    .slice(-LATEST_OUTPUT)
    .match(ADDRESS)
    ?.findLast((found) => URL.canParse(found))
  return (
    <>
      <Waiting error={error} address={address}>
        {method.terminal
          ? 'Answer in the terminal, and close this if it stays open afterwards. Shift+Tab leaves it.'
          : `Waiting for ${name}. It may open your browser.`}
      </Waiting>
      {method.terminal ? (
        <LoginTerminal agent={id} output={output} {...SIZE} />
      ) : (
        output && (
          <pre className={styles.output} tabIndex={0}>
            {output.slice(-LATEST_OUTPUT)}
          </pre>
        )
      )}
    </>
  )
}

export function LoginDialog({
  agent,
  onClose,
}: {
  readonly agent: AgentInfo
  readonly onClose: () => void
}): ReactNode {
  const [method, setMethod] = useState<LoginMethod>()
  const first = useRef<HTMLButtonElement>(null)

  // A login that opens the agent's own interface does not exit when it has succeeded.
  function close(): void {
    if (method?.terminal) void check(agent.id)
    onClose()
  }

  return (
    <Dialog
      title={`Log in to ${agent.name}`}
      description={method?.name ?? 'The agent keeps the login itself. Weft stores nothing of it.'}
      size={method?.terminal ? 'large' : 'medium'}
      initialFocus={first}
      onClose={close}
      footer={
        <>
          {method && <Button onClick={() => setMethod(undefined)}>Back</Button>}
          <Button onClick={close}>{method?.terminal ? 'Done' : 'Cancel'}</Button>
        </>
      }
    >
      {method ? (
        <Attempt agent={agent} method={method} onDone={onClose} />
      ) : (
        <Card>
          {agent.logins.map((offered, index) => (
            <Row
              key={offered.id}
              title={offered.name}
              description={offered.description}
              actions={
                <Button
                  ref={index === 0 ? first : undefined}
                  size="small"
                  aria-label={`Continue with ${offered.name}`}
                  onClick={() => setMethod(offered)}
                >
                  Continue
                </Button>
              }
            />
          ))}
        </Card>
      )}
    </Dialog>
  )
}
