interface Wrapper {
  /** The options that take a value. */
  readonly valued?: string
  /** How many operands come before the command. */
  readonly skip?: number
  /** The options whose value is a shell line. */
  readonly script?: readonly string[]
  /** The options whose value is the folder to run in. */
  readonly folder?: readonly string[]
  /** Its command follows `--`, where that is given. */
  readonly dashes?: true
  /** It joins its operands into a shell line. */
  readonly joins?: true
  /** With no command it starts a shell. */
  readonly shell?: true
  /** Running other programs is its whole purpose, so a rule that allows it allows them. */
  readonly implied?: true
}

const npx: Wrapper = { valued: 'p package c call w workspace', script: ['c', 'call'], implied: true }
const launcher: Wrapper = { implied: true }
const afterDashes: Wrapper = { dashes: true, implied: true }
const inContainer: Wrapper = { valued: 'e env u user w workdir v volume name p', skip: 1, implied: true }
const asUser: Wrapper = { valued: 'c command s shell g group G u user', script: ['c', 'command'], shell: true }

/** By program, or by program and subcommand. */
export const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    arch: {},
    builtin: {},
    busybox: {},
    caffeinate: { valued: 't w' },
    chronic: {},
    chroot: { valued: 'userspec groups', skip: 1, shell: true },
    chrt: { skip: 1 },
    command: {},
    doas: { valued: 'u C', shell: true },
    env: { valued: 'u unset C chdir S split-string a argv0 P', folder: ['C', 'chdir'] },
    eval: { joins: true },
    exec: { valued: 'a' },
    fakeroot: { shell: true },
    flock: { valued: 'w timeout wait E conflict-exit-code', skip: 1 },
    gtimeout: { valued: 's signal k kill-after', skip: 1 },
    ionice: { valued: 'c class n classdata' },
    ltrace: { valued: 'e o p s u' },
    nice: { valued: 'n adjustment' },
    nocorrect: {},
    noglob: {},
    nohup: {},
    pkexec: { valued: 'user', shell: true },
    prlimit: {},
    proxychains: { valued: 'f' },
    runuser: asUser,
    script: { valued: 'c command', script: ['c', 'command'], skip: 1, shell: true },
    setsid: {},
    'ssh-agent': { valued: 'a t' },
    sshpass: { valued: 'p f d P' },
    stdbuf: { valued: 'i input o output e error' },
    strace: { valued: 'e o p s u E P' },
    su: { ...asUser, skip: 1 },
    sudo: {
      valued: 'u user g group h host p prompt C D chdir R r role t type T U',
      folder: ['D', 'chdir'],
      shell: true,
    },
    'systemd-run': { valued: 'u unit p property E setenv' },
    taskset: { skip: 1 },
    time: { valued: 'f format o output' },
    timeout: { valued: 's signal k kill-after', skip: 1 },
    unbuffer: {},
    unshare: { valued: 'R root w wd S G', shell: true },
    watch: { valued: 'n interval', joins: true },
    xargs: { valued: 'a arg-file d delimiter E I J L n max-args P max-procs s max-chars R S' },
    'xvfb-run': { valued: 'n server-num s server-args e f p w' },
    bunx: npx,
    corepack: launcher,
    'cross-env': launcher,
    dotenv: { ...afterDashes, valued: 'e f v' },
    npx,
    parallel: { valued: 'j jobs n N S I', joins: true },
    pnpx: npx,
    ssh: { valued: 'b c D E e F i J L l m O o p R S W w', skip: 1, joins: true, implied: true },
    uvx: { valued: 'from with p python', implied: true },
    xcrun: { valued: 'sdk', implied: true },
    'asdf exec': launcher,
    'bun x': npx,
    'bundle exec': launcher,
    'conda run': { valued: 'n name p prefix', implied: true },
    'direnv exec': { skip: 1, implied: true },
    'docker compose exec': inContainer,
    'docker compose run': inContainer,
    'docker-compose exec': inContainer,
    'docker-compose run': inContainer,
    'docker exec': inContainer,
    'docker run': inContainer,
    'doppler run': afterDashes,
    'kubectl exec': { ...afterDashes, skip: 1 },
    'mise exec': afterDashes,
    'mise x': afterDashes,
    'npm exec': npx,
    'npm x': npx,
    'op run': afterDashes,
    'pipenv run': launcher,
    'pipx run': launcher,
    'pnpm dlx': npx,
    'pnpm exec': launcher,
    'podman exec': inContainer,
    'podman run': inContainer,
    'poetry run': launcher,
    'uv run': { valued: 'with p python project directory group extra', implied: true },
    'yarn dlx': npx,
    'yarn exec': launcher,
  } satisfies Record<string, Wrapper>),
)
