/** Agents replace what a model would not accept in a tool's name, such as a dot. */
const asModelSees = (tool: string): string => tool.replace(/[^\w-]/g, '_')

/** How a deny or ask rule matches. Agents put the name of an MCP server before that of its tool. */
export function namesTool(name: string, tool: string): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '_')
  return [name, asModelSees(name)].some((spelling) => `_${plain(tool)}`.endsWith(`_${plain(spelling)}`))
}

/** How an allow rule matches. */
export const isTool = (name: string, tool: string): boolean =>
  name === tool || name === asModelSees(tool) || asModelSees(name) === tool
