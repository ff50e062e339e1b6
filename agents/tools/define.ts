import { homedir } from 'node:os'
import { isAbsolute, relative, resolve, sep } from 'node:path'
import { FunctionTool, type FunctionToolConfig, type JSONSchema, type ToolContext } from '@strands-agents/sdk'
import * as z from 'zod'
import type { CallDescription, DescribedTool, SessionHandle } from '../bridge/index.ts'
import type { Jobs } from './jobs.ts'
import type { Origin } from './process-group.ts'
import type { SeenFiles } from './seen-files.ts'

/** What binds the tools to one session. */
export interface Workplace extends Origin {
  readonly session: SessionHandle
  readonly seen: Pick<SeenFiles, 'note' | 'noteIfNew' | 'assertUnchanged'>
  readonly jobs: Jobs
  /** Whether the user keeps this file from anything that reads without asking for it by name. `isReal` saves resolving links. */
  isHidden(this: void, path: string, isReal?: boolean): boolean
  /** Replaces the globs for `isHidden`. */
  hide(this: void, globs: readonly string[]): void
}

/** Weft's answer to each request has the paths to hide as the rules are now, since one may be saved during a turn. */
interface PermissionMeta {
  readonly weft?: { readonly hiddenPaths?: readonly string[] }
}

interface Definition<Input> {
  readonly name: string
  readonly description: string
  readonly input: z.ZodType<Input>
  /** Runs before the call is allowed, so it must change nothing, and its failure must tell nothing of a file. */
  describe(input: Input, place: Workplace): CallDescription | Promise<CallDescription>
  run(input: Input, place: Workplace, context: ToolContext): unknown
}

export interface BundledTool {
  readonly name: string
  bind(place: Workplace): DescribedTool
}

export function defineTool<Input>(definition: Definition<Input>): BundledTool {
  const { name, description } = definition
  const { $schema: _, ...inputSchema } = z.toJSONSchema(definition.input, { io: 'input' })

  function parse(input: unknown): Input {
    if (typeof input !== 'object' || !input) throw new Error('The arguments must be a JSON object.')
    const parsed = definition.input.safeParse(input)
    if (!parsed.success) throw new Error(`The arguments are wrong:\n${z.prettifyError(parsed.error)}`)
    return parsed.data
  }

  return {
    name,
    bind(place) {
      const callback = ((input, context) => {
        const answer = place.session.permissionMeta(context.toolUse.toolUseId) as PermissionMeta | undefined
        if (answer?.weft?.hiddenPaths) place.hide(answer.weft.hiddenPaths)
        return definition.run(parse(input), place, context)
      }) as FunctionToolConfig['callback']
      const tool = new FunctionTool({ name, description, inputSchema: inputSchema as JSONSchema, callback })
      return Object.assign(tool, { describeCall: (input: unknown) => definition.describe(parse(input), place) })
    },
  }
}

export const pathArgument = z.string().min(1).describe('Absolute, or relative to the working folder.')

export const absolutePath = (cwd: string, path = '.'): string =>
  resolve(
    cwd,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  )

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path)
  return route.split(sep)[0] !== '..' && !isAbsolute(route)
}

export const withSlashes = (path: string): string => path.split(sep).join('/')

export const shownPath = (cwd: string, path: string): string =>
  isInside(cwd, path) ? withSlashes(relative(cwd, path)) || '.' : path
