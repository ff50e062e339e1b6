export const USAGE = `Usage:
  weft [FOLDER]                       Open the app
  weft serve [--port N]               Serve the app on loopback and print its address
  weft remote HOST [FOLDER]           Open the app on another machine, through ssh
  weft remote [HOST] --stop           Stop the Weft that stays there

  weft run --agent ID [--cwd DIR] [--preset NAME] [--json] PROMPT
                                      Run one turn in a new session
  weft run --session ID [--json] PROMPT
                                      Run one more turn in a stored session
  weft run --agent A --agent B --worktree PROMPT
                                      Send one prompt to several agents, each in its own worktree
  weft run --worktree [--check COMMAND] [--land] …
                                      Then run a check, whose failures go to the agent, and land the work

  weft tasks [--cwd DIR] [--json]     List tasks, with their state, lines, check and conflicts
  weft tasks --moved-to FOLDER ID     Tell Weft where a task's repository is now
  weft land ID… [--message TEXT] [--target BRANCH] [--keep-commits] [--json]
                                      Commit, update, check and land tasks, in that order

  weft agents [--json]                List agents: ready, missing, or in need of a login
  weft agents install|uninstall ID    Keep a known agent's npm package in the data folder
  weft agents login ID [--method ID]  Log in through the agent's own method
  weft agent ID                       Serve a bundled agent over ACP on stdio

  weft history list [--agent ID] [--cwd DIR] [--limit N] [--json]
  weft history search QUERY [--agent ID] [--cwd DIR] [--limit N] [--json]
  weft history export ID [--format md|json|html]
  weft history import (FILE | --agent ID [--cwd DIR])
  weft history reindex
  weft blame FILE[:LINE] [--json]     Say which agent wrote each line, and for which prompt

  weft policy check [--agent ID] [--cwd DIR] [--preset NAME] [--json]
                    (--command LINE | --read PATH | --edit PATH | --fetch URL)
  weft policy log [--agent ID] [--outcome NAME] [--json]

  weft doctor [--json]                Try the sandbox and the rest of what Weft needs
  weft --version

Presets: read-only, ask, edit, auto, full. A PROMPT of - is read from stdin.
WEFT_HOME names the data folder. Exit status: 0 done, 1 failed, 2 wrong usage, 130 cancelled.`

export function wrongUsage(message: string): number {
  console.error(`weft: ${message}\nSee weft --help.`)
  return 2
}
