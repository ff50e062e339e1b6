import { Effect, Schema, type Scope } from 'effect'
import type { ToolRequest } from '../../common/approvals.ts'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'

/** What the policy, a card and the audit log are told of a call, besides its name and input. */
type Description = Partial<Pick<ToolRequest, 'title' | 'detail' | 'outside'>>

interface Traits<R> {
  readonly name: string
  /** For the model. */
  readonly description: string
  /**
   * When a call that no rule matches needs the user's approval: as any other tool does, until one has been allowed in
   * the session, or never. Under `full` none does.
   */
  readonly asks: 'always' | 'first' | 'never'
  /** It changes nothing, so an agent that may only read gets it too. */
  readonly readOnly?: boolean
  /** The setting `agentTools.enabled` turns it off. */
  readonly optional?: boolean
  /** Every session gets it unless this says otherwise. */
  readonly offeredTo?: (session: SessionRecord) => Effect.Effect<boolean, WeftError, R>
}

interface ToolDefinition<Input, R, ToOffer> extends Traits<ToOffer> {
  /** A `Schema.Struct`. The descriptions of its fields reach the model. */
  readonly input: Schema.Codec<Input, unknown>
  readonly describe?: (input: Input) => Description
  /**
   * Runs once the call is allowed, and is interrupted when the agent gives up or its turn ends. The model gets text as
   * it is, any other result as JSON, and the message of a failure. Give no bare array: Gemini CLI refuses one.
   */
  readonly run: (input: Input, session: SessionRecord) => Effect.Effect<string | object, WeftError, R | Scope.Scope>
}

interface PreparedCall<R> extends Description {
  run(session: SessionRecord): Effect.Effect<string | object, WeftError, R | Scope.Scope>
}

/** One of Weft's own tools. `R` is the services that it uses. */
export interface WeftTool<R> extends Traits<R> {
  readonly inputSchema: object
  /** Checks the arguments of a call. */
  prepare(input: unknown): Effect.Effect<PreparedCall<R>, WeftError>
}

export function defineTool<Input, R = never, ToOffer = never>({
  input,
  describe,
  run,
  ...traits
}: ToolDefinition<Input, R, ToOffer>): WeftTool<Exclude<R, Scope.Scope> | ToOffer> {
  const { schema } = Schema.toJsonSchemaDocument(input)
  const tool: WeftTool<R | ToOffer> = {
    ...traits,
    // A struct without fields would come out as "an object or an array", which providers refuse.
    inputSchema: schema.type === 'object' ? schema : { type: 'object', properties: {} },
    prepare: (given) =>
      Schema.decodeUnknownEffect(input)(given).pipe(
        Effect.mapError(
          ({ message }) => new WeftError({ message: `The arguments of ${traits.name} are wrong: ${message}` }),
        ),
        Effect.map((decoded) => ({ ...describe?.(decoded), run: (session) => run(decoded, session) })),
      ),
  }
  return tool as WeftTool<Exclude<R, Scope.Scope> | ToOffer>
}
