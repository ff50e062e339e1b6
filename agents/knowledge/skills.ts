import { readdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import * as z from 'zod'
import type { Command } from '../bridge/index.ts'
import { type BundledTool, cut, defineTool, foldersBetween, repositoryRoot, type Workplace } from '../tools/index.ts'
import { readUnasked } from './read-unasked.ts'

const IN_PROJECT = ['.agents/skills', '.claude/skills', '.github/skills']
const IN_HOME = ['.agents/skills', '.claude/skills', '.codex/skills']
/** The limit of the Agent Skills format. */
const DESCRIPTION_LENGTH = 1024

interface Skill {
  readonly name: string
  readonly description: string
  readonly instructions: string
  readonly path: string
  /** Its author has kept it for the user to start, as for a deployment. */
  readonly isForUserOnly: boolean
}

async function parse(path: string, folderName: string, saved: string): Promise<Skill> {
  // YAML does not take a no-break space, as text pasted from a web page has, for a space.
  const text = saved.replace(/\r\n?/g, '\n').replace(/^\s*---.*?\n---/s, (top) => top.replaceAll('\u00a0', ' '))
  const { Skill } = await import('@strands-agents/sdk/vended-plugins/skills')
  const header = /^\s*---(.*?)\n---/s.exec(text)?.[1] ?? ''
  // Claude Code takes a missing name from the folder, so many skills have none.
  const named = /^name:/m.test(header) ? text : text.replace('---', () => `---\nname: ${JSON.stringify(folderName)}`)
  const { name, description, instructions } = Skill.fromContent(named)
  return {
    name: name.trim().replace(/\s+/g, '-'),
    description: description.replace(/\s+/g, ' ').trim().slice(0, DESCRIPTION_LENGTH),
    instructions,
    path,
    isForUserOnly: /^disable-model-invocation:\s*true\b/m.test(header),
  }
}

function render({ name, path, instructions }: Skill, request?: string): string {
  const text = cut(instructions, 'Read the file for the rest.').replaceAll('$ARGUMENTS', () => request ?? '')
  return `Follow the skill "${name}". The files that it names are relative to ${dirname(path)}.\n\n${text}`
}

/** The Agent Skills of a session's project and of the user. The model gets their descriptions, and loads one when it fits. */
export class Skills {
  readonly #place: Workplace
  readonly #reported = new Set<string>()
  #found: Skill[] = []
  #broken: [path: string, reason: string][] = []

  readonly tool: BundledTool = defineTool({
    name: 'skill',
    description: 'Loads the instructions of one of the listed skills.',
    input: z.object({ name: z.string() }),
    describe: ({ name }) => ({ kind: 'think', title: `Load the skill ${name}` }),
    run: ({ name }, { isHidden }) => {
      const skill = this.#forModel.find((one) => one.name === name && !isHidden(one.path))
      if (skill) return render(skill)
      throw new Error(`There is no skill "${name}". There are: ${this.#forModel.map((one) => one.name).join(', ')}.`)
    },
  })

  constructor(place: Workplace) {
    this.#place = place
  }

  get #forModel(): Skill[] {
    return this.#found.filter(({ isForUserOnly }) => !isForUserOnly)
  }

  /** For the system prompt. */
  get listing(): string | undefined {
    const lines = this.#forModel.map(({ name, description }) => `- ${name}: ${description}`)
    return lines.length > 0
      ? `When a skill fits the task, first load it with the skill tool:\n${lines.join('\n')}`
      : undefined
  }

  get commands(): Command[] {
    return this.#found.map((skill) => ({
      name: skill.name,
      description: skill.description,
      run: (request) => ({ prompt: `${render(skill, request)}\n\n${request}`.trimEnd() }),
    }))
  }

  /** Reads the folders again. Of two skills with one name, the one nearer to the session's folder wins. */
  async refresh(): Promise<void> {
    const { cwd } = this.#place
    const root = repositoryRoot(cwd) ?? cwd
    const inProject = foldersBetween(root, cwd)
      .toReversed()
      .flatMap((folder) => IN_PROJECT.map((name) => join(folder, name)))
    this.#broken = []
    const lists = await Promise.all([
      ...inProject.map((folder) => this.#read(folder, root)),
      // People link their own skills from wherever they keep them.
      ...IN_HOME.map((name) => this.#read(join(homedir(), name), undefined)),
    ])
    this.#found = lists.flat().filter((skill, index, all) => all.findIndex(({ name }) => name === skill.name) === index)
  }

  /** Tells the user, once, of each skill that could not be read. */
  reportBroken(): void {
    for (const [path, description] of this.#broken.filter(([path]) => !this.#reported.has(path))) {
      this.#reported.add(path)
      const title = `The skill in ${dirname(path)} is left out.`
      this.#place.session.update({ sessionUpdate: 'notice', severity: 'warning', title, description })
    }
  }

  async #read(folder: string, root: string | undefined): Promise<Skill[]> {
    const skills: Skill[] = []
    for (const name of (await readdir(folder).catch((): string[] => [])).sort()) {
      const path = join(folder, name, 'SKILL.md')
      const text = await readUnasked(path, root, this.#place)
      if (text === undefined) continue
      await parse(path, name, text).then(
        (skill) => skills.push(skill),
        (error: Error) => this.#broken.push([path, error.message]),
      )
    }
    return skills
  }
}
