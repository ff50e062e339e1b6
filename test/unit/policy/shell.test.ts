import { describe, expect, it } from 'vitest'
import type { Preset, Rule } from '../../../common/rules.ts'
import sample from '../../fixtures/policy/cases.json' with { type: 'json' }
import { allow, deny, edit, fetching, read, scratchProject } from './scratch-project.ts'

const { assessment, effect, project } = scratchProject({
  '.env': '',
  '.env.example': '',
  'notes.txt': '',
  'app/[id]/page.tsx': '',
  vault: '-> secrets',
  out: '-> ../other',
  'docs/escape': '-> ../src',
  'docs/dangling': '-> ../../other/new',
  'docs/loop': '-> loop',
  harmless: '-> .env',
})
const base = sample.policy.rules as Rule[]

/** Checks many lines at once, so that a failure lists every line that is wrong. */
function expectLines(expected: string, lines: string[], rules = base, preset?: Preset) {
  const wrong = lines
    .map((line) => ({ line, ...assessment(line, rules, preset).verdict }))
    .filter((verdict) => verdict.effect !== expected)
  expect(wrong.map(({ line, effect, reason }) => `${line}  => ${effect}: ${reason}`)).toEqual([])
}
const lines = (text: TemplateStringsArray) =>
  text.raw[0]!.trim()
    .replaceAll('´', '`')
    .replaceAll('§', '$')
    .split(/\s*\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n'))

it.each(sample.cases)('judges the sample %j', (each) => {
  const request = each.command ?? (each.read ? read(each.read) : each.edit ? edit(each.edit) : fetching(each.fetch!))
  expect(effect(request, base, each.preset as Preset | undefined)).toBe(each.effect)
})

describe('a line is allowed', () => {
  it('when every command in it is', () =>
    expectLines(
      'allow',
      lines`
      ls; ls -l & ls || echo no
      (ls; { echo a; }) | cat
      ! ls |& cat
      if ls; then echo a; elif ls; then echo b; else echo c; fi
      while ls; do echo a; done
      case a in a) ls;; *) echo b;; esac
      for f in src/*.ts notes.txt; do cat $f "§{f}"; done
      ls # && git push
      ls⏎echo a
      ls \⏎-l
      npm   'test'
      echo $(ls) ´ls´ "$(git status)" $? $((1 + 2))
      cat <(ls)
      echo "git push" git push '$(touch x)' \$HOME
      cat <<'EOF'⏎$(git push)⏎EOF
      cat <<< 'git push'
      git status push
    `,
    ))

  it('with redirects that touch nothing or what is allowed', () =>
    expectLines(
      'allow',
      lines`
      ls >/dev/null 2>&1
      ls &>/dev/null </dev/null
      echo a >&2 3>&-
      echo a >> docs/new/b.md
      echo a > "docs/a b.md" 2>./docs/../docs/err
      cat < notes.txt
    `,
    ))

  it('with arguments that name ordinary files', () =>
    expectLines(
      'allow',
      lines`
      cat .env.example src/{main,other}.ts src/*.ts docs/?.md
      cat .git/config
      ls . .git *.txt
      cat 'secret*/db.txt'
      cat app/\[id\]/page.tsx 'app/[id]/page.tsx'
      cat /dev/null - ../no-such-file
      echo https://example.org/a '{a,b}' {}
    `,
    ))
})

describe('a line asks', () => {
  it('when it hides a command that no rule allows', () =>
    expectLines(
      'ask',
      lines`
      echo ´touch x´
      echo "a $(echo $(touch x))"
      echo ´echo \´touch x\´´
      cat <(touch x)
      ls > >(touch x)
      cat <<EOF⏎$(touch x)⏎EOF
      cat <<-EOF⏎´touch x´⏎EOF
      cat <<< $(touch x)
      echo §{a:-$(touch x)}
      echo $((a[$(touch x)]))
      echo {a,$(touch x)}
      ls > docs/$(touch x)
      case $(touch x) in a) ls;; esac
      for a in $(touch x); do ls; done
      ls⏎touch x
      ls & touch x
      echo a #⏎touch x
      ls() { echo a; }; ls
    `,
    ))

  it('when an allowed program is reached in another way', () =>
    expectLines(
      'ask',
      lines`
      /bin/ls
      env ls
      sudo ls
      sh -c ls
      PATH=. ls
      PATH=.; ls
      for PATH in .; do ls; done
      ls {PATH}>/dev/null
      git -c core.pager=x status
      git statuses
      npm test test
      "ls -l"
      "A=1" ls
      LS
    `,
    ))

  it('when it writes or reads where no rule allows', () =>
    expectLines(
      'ask',
      lines`
      ls >| x
      ls &>> x
      ls >& x
      ls 2> x
      ls <> notes.txt
      > x
      { ls; } > x
      echo a > docs/../x
      echo a > docs/escape/x
      echo a > docs/dangling
      echo a > docs/.env
      echo a > docs/.git/config
      echo a > /dev/null/../../tmp/x
      echo a > /dev/tcp/docs.python.org/80
      echo a > $OUT
      cat < ../other/file
      cat out/file
      cat out/../other/file
      cat ~/notes.txt
      ls ..
      ls ~
      cat --file=../other/file
      cat ../o*/*
    `,
    ))

  it('when it names a protected file in any spelling', () =>
    expectLines(
      'ask',
      lines`
      cat ./.env
      cat .e"n"v
      cat $'.\x65nv'
      cat .env.local
      cat .en?
      cat .e*
      cat .[e]nv
      cat .[[:alpha:]]nv
      cat .{env,x}
      cat .e{m..o}v
      cat src/../.env
      cat harmless
      cat < .env
      cat server.pem
      cat ~/.aws/credentials
    `,
    ))

  it('when it cannot be understood', () =>
    expectLines('ask', [
      ...lines`
        cat "$(ls)"
        cat §{FILE}
        echo $API_KEY
        cat ~root/x
        cat @(a|b)
        cat {1..100000}
        cat <<EOF⏎$API_KEY⏎EOF
        echo $(ls
        ls )
        ls &&
        echo $(echo 'a)
        echo $((x))
        # nothing
      `,
      'ls\rtouch x',
      'cat .env\0x',
      ' ',
      `echo ${'a'.repeat(2 ** 20)}`,
      `echo ${'$(echo '.repeat(5000)}a${')'.repeat(5000)}`,
      `${'( '.repeat(200)}ls${' )'.repeat(200)}`,
      'ls;'.repeat(50_000),
      `echo ${'{a,b}'.repeat(19)}`,
    ]))
})

it.runIf(process.platform === 'linux')('a path that leads elsewhere for each process asks', () =>
  expectLines('ask', ['cat /proc/self/cwd/notes.txt']),
)

describe('a deny rule', () => {
  it('matches its command through prefixes, paths, quoting, options and wrappers', () =>
    expectLines(
      'deny',
      lines`
      /usr/bin/git push
      "git" pu'sh' origin
      \git $'\x70ush'
      {git,push}
      git-push
      git --no-pager -c a=b --git-dir .git --work-tree=. push
      git push $REMOTE
      git -c alias.p=push p
      env -i -u B A=1 git push
      env - git push
      env -S 'git push'
      sudo -Eu root -- git push
      timeout -s KILL 5 nice -n 3 nohup git push
      time git push
      /usr/bin/time -f %e git push
      command -p exec git push
      stdbuf -oL setsid git push
      echo a | xargs -n 1 git push
      xargs -I{} sh -c 'git push {}'
      find . -name a -exec ls \; -execdir git push \;
      bash -o pipefail -lc "ls; sh -c 'git push'"
      bash <<< 'git push'
      sh <<EOF⏎git push⏎EOF
      eval git "push"
      watch -n 1 'git push'
      flock /tmp/no-such-lock -c 'git push'
      su me -c 'git push'
      trap 'git push' EXIT
      npx --yes git push
      uv run git push
      uv --directory web run git push
      pnpm -C web exec git push
      docker compose -f a.yml run --rm app git push
      kubectl exec pod -c app -- git push
      mise exec node@24 -- git push
      sshpass -p a git push
      npx git@latest push
      python3 -m git push
      bash -c "git push $REMOTE"
      git submodule foreach git push
      f() { git push; }
      for a in status push; do git $a; done
      A=$(git push)
      [[ $(git push) ]]
      echo §{a:-´git push´}
      git push⏎echo 'unclosed
    `,
      base,
      'full',
    ))

  it('leaves alone commands that only mention it', () =>
    expectLines(
      'allow',
      lines`
      git commit -m push
      git commit -m '.env is ignored'
      git subtree push
      git --no-pager log push
      git pushy
      sudo echo git push
      grep 'git push' notes.txt
      command -v git push
      git commit -m "$(cat <<EOF⏎git push⏎EOF⏎)"
      A=$B make
      git commit -m "$(cat <<'EOF'⏎git push⏎EOF⏎)"
    `,
      base,
      'full',
    ))

  it('finds its options in any place and order', () => {
    const rules = deny('rm -rf *', 'git push --force *', 'npm publish', './deploy.sh *')
    expectLines(
      'deny',
      [
        'rm -fr a',
        'rm -v a -R --force',
        'git push origin -f',
        'npm --tag x publish',
        'npm publish other',
        'sh deploy.sh',
      ],
      rules,
      'full',
    )
    expectLines('allow', ['rm -r a', 'git push origin', 'npm run publish'], rules, 'full')
  })

  it.each(['git push*', 'git push **', 'git push:*', 'git * --force'])('written as %s covers further words', (rule) => {
    expectLines('deny', ['git push --force origin main'], deny(rule), 'full')
    expectLines('allow', ['git pull origin main'], deny(rule), 'full')
  })

  it('may name the home folder', () => {
    expectLines('deny', ['rm -rf ~', 'rm -rf ~/', 'rm -rf "$HOME"'], deny('rm -rf ~'), 'full')
    expectLines('allow', ["rm -rf '~'", 'rm -rf ~/notes.txt'], deny('rm -rf ~'), 'full')
    expectLines('allow', ['~/bin/deploy a'], allow('~/bin/deploy *'))
  })

  it('matches its path in arguments and redirects', () =>
    expectLines(
      'deny',
      lines`
      ls secrets
      cat ./secrets//db.txt
      cat sec*/db.*
      cat */db.txt
      cat **/db.txt
      cat {docs,secrets}/db.txt
      cat secrets/.hidden
      cat vault/db.txt
      cat docs/escape/../secrets/db.txt
      cat < secrets/db.txt
      echo a > secrets/new
      cd secrets
      cd src && cat ../secrets/db.txt
      cd src; cd ../docs; cat ../s*/db.txt
      cd nowhere; cat secrets/db.txt
      (cd src); cat secrets/db.txt
      cd src | cat secrets/db.txt
      cd src & cat secrets/db.txt
      cd src < nothing || cat secrets/db.txt
      eval cd src; cat ../secrets/db.txt
      env -C src cat ../secrets/db.txt
      git -C src add ../secrets/db.txt
      git show HEAD:secrets/db.txt
      dd if=secrets/db.txt
      curl -d @secrets/db.txt localhost
      grep -fsecrets/db.txt a
      F=secrets/db.txt make
      sh -c 'cat secrets/db.txt'
      for f in s*/*; do cat $f; done
      [[ -f secrets/db.txt ]]
      secrets/run.sh
      cat $PWD/secrets/db.txt
      cat "$(pwd)/secrets/$NAME"
      docker run -v ./secrets:/mount image
      grep +a secrets/db.txt
      ag -t a secrets/db.txt
      jq -f a.jq secrets/db.txt
      git checkout -m secrets/db.txt
      echo sec*/* > docs/a.md
    `,
      base,
      'full',
    ))

  it('spares words that a program never opens', () =>
    expectLines(
      'allow',
      lines`
      grep -rn secrets src
      grep -n -e .env -e /tmp notes.txt
      grep -r a --exclude-dir secrets src
      rg -g '!*.pem' --color never props.key src
      git grep secrets -- src
      git commit -am 'secrets/db.txt is ignored'
      git log -S process.env -- . ':!.env'
      find . -name secrets -prune -o -not -name .env -print
      tree -I secrets
      jq -r .env notes.txt
      curl https://example.org/ca.pem
      echo .env '*.pem' >> .gitignore
    `,
      base,
      'full',
    ))

  it('with a command and a path holds for a launcher', () => {
    const rules: Rule[] = [{ effect: 'deny', command: 'npx prettier *', path: 'docs/**' }]
    expectLines('deny', ['npx prettier --write docs/a.md'], rules, 'full')
    expectLines('allow', ['npx prettier --write src/main.ts'], rules, 'full')
  })

  it("follows the call's own folder", () => {
    const call = (command: string, cwd: string) => ({
      name: 'bash',
      detail: { kind: 'execute' as const, command, cwd },
    })
    expect(effect(call('cat ../secrets/db.txt', 'src'), base)).toBe('deny')
    expect(effect(call('echo a > b.md', `${project}/docs`), base)).toBe('allow')
    expect(effect(call('npm test', '../other'), base)).toBe('ask')
  })

  it('about changes spares commands that only read', () => {
    const rules: Rule[] = [{ effect: 'deny', kind: 'edit', path: 'notes.txt' }]
    expectLines('allow', ['cat notes.txt', 'git diff notes.txt', 'sed -n 1p notes.txt'], rules, 'full')
    expectLines('deny', ['rm notes.txt', 'sed -i s/a/b/ notes.txt', 'sort -o notes.txt'], rules, 'full')
  })

  it('about a host holds for commands', () =>
    expectLines(
      'deny',
      ['curl https://A.example.org./x', 'wget a.example.org/x', 'git clone git@a.example.org:x'],
      [{ effect: 'deny', host: '*.example.org' }],
      'full',
    ))
})

describe('under the full preset', () => {
  it('what is not understood asks while a rule could apply', () =>
    expectLines(
      'ask',
      [
        'git $VERB',
        'alias g=git',
        '$(echo git) push',
        'echo push | xargs git',
        'echo git push | sh',
        'eval "$X"',
        "echo 'a",
      ],
      deny('git push *'),
      'full',
    ))

  it('and is allowed while none could', () => {
    expectLines('allow', ['cat $FILE', 'git log $X', 'ls > $OUT'], deny('git push *'), 'full')
    expectLines('allow', ['$TOOL push', "echo 'a"], [{ effect: 'ask', tool: 'create_issue' }], 'full')
    expectLines('ask', ['cat $FILE', 'cd $DIR', 'ls > $OUT', 'while ls; do cd src; done'], base, 'full')
  })

  it('protected files still ask', () =>
    expectLines(
      'ask',
      ['cp a .git/hooks/pre-commit', 'rm -rf .git', 'source .env', 'grep -r KEY .', 'tee ../data/settings.json'],
      [],
      'full',
    ))

  it('a variable does not hide a protected file', () =>
    expectLines(
      'ask',
      ['cat $HOME/.ssh/id_ed25519', 'cat "$DIR/.env"', 'cat .env.$STAGE', 'echo a > "$(pwd)/.git/hooks/pre-commit"'],
      [],
      'full',
    ))

  it('a search asks unless it leaves out the secret files of its folder', () => {
    const reaching = ["rg -g '.e*' KEY", 'git grep --untracked KEY', 'grep -r KEY --exclude=.env --include=.e*']
    expectLines('ask', reaching, [], 'full')
    const sparing = lines`
      grep -r KEY --exclude='.env*'
      grep -r KEY --include='*.test.ts' --include=Makefile
      rg -g '!dist' KEY
      rg -g '**/*.{ts,tsx}' -g 'docs/**' KEY
      git grep KEY
    `
    expectLines('allow', sparing, [], 'full')
  })

  it('a glob is no name for a program, since the line may make a file for it', () =>
    expectLines('ask', ['touch git; gi? push'], base, 'full'))

  it('removing a folder that holds the git directory or the data folder asks', () => {
    expectLines('ask', ['rm -rf ../project', 'rm -r ..', 'find . -delete', "find ! -name '*.a' -delete"], [], 'full')
    expectLines('allow', ['rm -rf src', 'find src -delete', "find . -name '*.pyc' -delete", 'cp -r . ../b'], [], 'full')
  })

  it('going through a folder that holds denied files asks', () =>
    expectLines('ask', ['rg password', 'rm -r .', 'find . -delete'], base, 'full'))
})

describe('an allowed program', () => {
  const rules = [
    ...base,
    ...allow('cd *', 'find *', 'timeout *', 'sort *', 'rg *', 'git diff *', 'test *', 'printf *', 'uniq *', 'grep *'),
  ]

  it('does not carry other commands or writes with it', () =>
    expectLines(
      'ask',
      lines`
      timeout 5 touch x
      find src -exec touch x \;
      find src -delete
      find src -fprint x
      sort -uo x notes.txt
      sort --out=x notes.txt
      uniq notes.txt x
      git diff --output=x
      rg --pre ./x a src
      test -v 'a[$(touch x)]'
      [[ 'a[$(touch x)]' -eq 1 ]]
      printf -v PATH .
      printf %ln PATH
      uniq +a x
      echo a | sort --files0-from=-
      rg --files /
      grep a /
      cd && ls
      cd - && ls
      cd .. && ls
      cd docs/nowhere; echo a > b.md
      cd docs | echo a > b.md
    `,
      rules,
    ))

  it('does not ask needlessly', () =>
    expectLines(
      'allow',
      lines`
      timeout 5 ls
      find src -name '*.ts'
      cd docs && echo a > b.md
      cd docs; echo a > b.md
      cd src && cat ../notes.txt && cd .. && ls
      grep -rn process.env src
      grep /api/ src/main.ts
      rg --pretty a src
      grep -n // src/main.ts
      git diff --stat @{u}..HEAD
      printf '%d%%\n' 5
      ls | cat; echo "§{PIPESTATUS[0]}"
      sort -t / notes.txt
      [[ -f notes.txt ]] && cat notes.txt
    `,
      rules,
    ))

  it('makes and changes files in the project only, and no protected one', () => {
    const writers: Rule[] = [
      ...allow('tee *', 'cp *', 'mv *', 'mkdir *'),
      { effect: 'allow', kind: 'read', path: '/**' },
    ]
    expectLines('allow', ['tee -a new.txt /dev/null', 'cp ../other/file src', 'mkdir -p src/a'], writers)
    const reaching = lines`
      tee ~/.bashrc
      tee out/file
      tee .git/hooks/pre-commit
      cp notes.txt ../other/new
      cp -t ../other notes.txt
      mv ../other/file src
      mkdir ../new
    `
    expectLines('ask', reaching, writers)
    expect(assessment('tee ../other/new', writers).propose()).toMatchObject([{ kind: 'edit' }])
  })

  it('is only a reader when it is sed -n', () => {
    const sed = allow('sed -n *')
    const printing = lines`
      sed -n '1,50p' notes.txt
      sed -n -e 1p -e '5,$p' notes.txt
      sed -n '/^export/,/^}/p;9q' notes.txt
      sed -n '/a/{p;q}' notes.txt
      sed -n '/[[:space:]]a/I{n;p}' notes.txt
      sed -n 's|^src/||p' notes.txt
      sed -n 's/^a=\([0-9]*\)/\1/p' notes.txt
    `
    const more = lines`
      sed -n '1e touch x' notes.txt
      sed -n 's/a/b/e' notes.txt
      sed -n 's|a|b|w x' notes.txt
      sed -n -e 1p -e 'w x' notes.txt
      sed -n 'r ../other/file' notes.txt
      sed -n 's/[/]/;/w x/p' notes.txt
      sed -n 1p notes.txt -i
      sed -n -f docs/a.md notes.txt
    `
    expectLines('allow', printing, sed)
    expectLines('ask', more, sed)
  })

  it('can be spelled out with its wrapper or prefix', () => {
    const exact = allow('sudo apt update', "sh -c 'make all'", 'CI=1 npm test *', 'cat .env')
    expectLines('allow', ['sudo apt update', 'sh -c "make all"', 'CI=1 npm test -s', 'cat .env'], exact)
    expectLines('ask', ['sudo apt upgrade', 'apt update', 'make all', 'CI=2 npm test'], exact)
  })
})

it('marks the part of a line that needs approval', () => {
  const line = 'ls && echo $(touch x) > notes.txt'
  const { findings } = assessment(line, base).verdict
  expect(findings.filter(({ effect }) => effect === 'ask').map(({ span }) => line.slice(...span!))).toEqual([
    'touch x',
    '> notes.txt',
  ])
})
