import { describe, expect, it } from 'vitest'
import type { Rule } from '../../../common/rules.ts'
import { allow, deny } from './scratch-project.ts'
import { base, effect, expectLines, lines, project } from './shell-lines.ts'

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
