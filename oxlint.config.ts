import { defineConfig, type OxlintOverride } from 'oxlint'

/** The folders of main, lowest first. Each imports only from those before it. */
const MAIN_ORDER = [
  'storage',
  'settings',
  'processes',
  'kit',
  'history',
  'policy',
  'sandbox',
  'models',
  'agents',
  'workspace',
  'sessions',
  'tasks',
  'runs',
  'reviews',
  'delegation',
  'files',
  'terminal',
  'blame',
  'disk',
  'tools',
  'hosts',
]
const DEEPEST_FILE = 4

interface Ban {
  readonly regex: string
  readonly message: string
  readonly allowTypeImports?: boolean
}

const from = (folders: readonly string[], message: string): Ban => ({
  regex: `^(\\.\\./)+(${folders.join('|')})/`,
  message,
})

const ELECTRON: Ban = { regex: '^electron$', message: 'Only main/hosts/desktop and preload know Electron.' }
const NODE: Ban = { regex: '^node:', message: 'This code does not run in Node.' }
const SPAWN: Ban = {
  regex: '^((node:)?child_process|cross-spawn|(@lydell/)?node-pty)$',
  message: 'Start a process through main/processes, which registers, bounds and ends it.',
  allowTypeImports: true,
}
const BEYOND_MAIN: Ban = {
  regex: '^(\\.\\./)+(renderer|preload)/|/agents/(bridge|tools|models|worker)',
  message: 'main meets agents over ACP and the renderer over the contract.',
}
const BEYOND_AGENTS = from(['main', 'renderer', 'preload'], 'Agents meet main over ACP.')
const APP_FROM_KIT: Ban = {
  regex: '^(\\.\\./)+(storage|settings|processes/(index|sandbox|environment))\\b',
  message: 'The kit knows nothing of the app.',
}

/** A later entry for the same file replaces an earlier one. */
const ban = (files: string[], ...patterns: Ban[]): OxlintOverride => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
})

/** A folder may have an inner one with the name of another, so each depth gets its own count of `../`. */
function mainFolder(folder: string, place: number): OxlintOverride[] {
  const own = { processes: [], hosts: [], kit: [SPAWN, APP_FROM_KIT] }[folder] ?? [SPAWN]
  const notAbove = MAIN_ORDER.slice(0, place + 1).join('|')
  const above = MAIN_ORDER.slice(place + 1).map((name) => `${name}/`)
  const message = `main/${folder} imports only from ${notAbove.replaceAll('|', ', ')}.`
  return Array.from({ length: DEEPEST_FILE }, (_, depth) => {
    const wrongWay = { regex: `^(\\.\\./){${depth + 1}}(${[...above, 'services\\.ts'].join('|')})`, message }
    const files = [`main/${folder}/${'*/'.repeat(depth)}*.ts`]
    return ban(files, BEYOND_MAIN, ELECTRON, ...own, ...(folder === 'hosts' ? [] : [wrongWay]))
  })
}

export default defineConfig({
  options: { typeAware: true, denyWarnings: true, reportUnusedDisableDirectives: 'error' },
  plugins: ['typescript', 'unicorn', 'oxc', 'import', 'react'],
  categories: { correctness: 'error' },
  ignorePatterns: ['test/fixtures/**'],
  rules: {
    'typescript/no-explicit-any': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/no-non-null-assertion': 'error',
    'typescript/explicit-function-return-type': ['error', { allowExpressions: true }],
    'import/no-cycle': 'error',
    'react/rules-of-hooks': 'error',
    'react/no-danger': 'error',
    eqeqeq: ['error', 'smart'],
    'require-yield': 'off',
  },
  overrides: [
    ban(
      ['common/**'],
      from(['main', 'renderer', 'preload', 'agents'], 'common imports nothing of the app.'),
      ELECTRON,
      NODE,
    ),
    ban(
      ['renderer/**'],
      {
        regex: '^(\\.\\./)+(main|preload)/|/agents/(bridge|tools|models)/',
        message: 'The renderer reaches main through the contract.',
      },
      ELECTRON,
      NODE,
    ),
    ban(['preload/**'], from(['main', 'renderer', 'agents'], 'The preload only hands over a port.'), NODE),

    ban(['main/*/**'], { regex: '^\\.', message: 'Give this folder a place in MAIN_ORDER, in oxlint.config.ts.' }),
    ban(['main/*.ts'], BEYOND_MAIN, ELECTRON, SPAWN),
    ...MAIN_ORDER.flatMap(mainFolder),
    ban(['main/hosts/desktop/**'], BEYOND_MAIN),
    // The kit's default spawner.
    ban(['main/kit/process/agent-process.ts'], BEYOND_MAIN, ELECTRON, APP_FROM_KIT),

    ban(['agents/**'], BEYOND_AGENTS, ELECTRON, SPAWN),
    // The worker starts its commands itself, in the boundary that main gives it.
    ban(['agents/tools/process-group.ts'], BEYOND_AGENTS, ELECTRON),
    ban(
      ['agents/bridge/**'],
      from(['main', 'renderer', 'preload', 'common', 'tools', 'models'], 'The bridge knows nothing of the app.'),
      ELECTRON,
      SPAWN,
    ),

    {
      files: ['test/**', '**/*.mjs'],
      rules: {
        'typescript/explicit-function-return-type': 'off',
        'typescript/no-explicit-any': 'off',
        'typescript/no-non-null-assertion': 'off',
        'react/rules-of-hooks': 'off',
        'no-empty-pattern': 'off',
      },
    },
  ],
})
