export const HTML_STYLE = `
:root { color-scheme: light dark; --fg: #1c1d21; --muted: #5d606b; --bg: #fff; --soft: #f4f4f6; --line: #dedfe4; --link: #4148c9; --add: #156b36; --del: #b3261e }
@media (prefers-color-scheme: dark) {
  :root { --fg: #e6e7ea; --muted: #a0a3ad; --bg: #17181b; --soft: #212328; --line: #34363d; --link: #a3a9ff; --add: #6fd693; --del: #ff9189 }
}
body { max-width: 48rem; margin: 0 auto; padding: 2.5rem 1.25rem; font: 15px/1.6 system-ui, sans-serif; color: var(--fg); background: var(--bg); overflow-wrap: anywhere }
header h1 { margin: 0; font-size: 1.5rem; line-height: 1.3 }
header p, summary, .label { margin: .25rem 0; color: var(--muted); font-size: .875rem }
summary { cursor: pointer }
a { color: var(--link) }
img { max-width: 100%; border-radius: 6px }
code, pre { font: .85rem/1.5 ui-monospace, Menlo, Consolas, monospace }
code { padding: .1em .3em; border-radius: 4px; background: var(--soft) }
pre { margin: .5rem 0; padding: .75rem; border-radius: 6px; background: var(--soft); white-space: pre-wrap }
pre code { padding: 0 }
ins, del { text-decoration: none }
pre ins { color: var(--add) }
pre del { color: var(--del) }
table { border-collapse: collapse }
th, td { padding: .25rem .75rem; border: 1px solid var(--line) }
blockquote, .note { margin: .75rem 0; padding-left: .875rem; border-left: 2px solid var(--line) }
.plain { margin: .25rem 0; white-space: pre-wrap }
.prompt { margin: 2rem 0 1rem; padding: .5rem 1rem; border-radius: 8px; background: var(--soft) }
.reasoning { color: var(--muted) }
`
