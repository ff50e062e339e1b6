import { describe, expect, it } from 'vitest'
import type { Preset } from '../../../common/rules.ts'
import sample from '../../fixtures/policy/cases.json' with { type: 'json' }
import { edit, fetching, read } from './scratch-project.ts'
import { assessment, base, effect, expectLines, lines } from './shell-lines.ts'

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

it('marks the part of a line that needs approval', () => {
  const line = 'ls && echo $(touch x) > notes.txt'
  const { findings } = assessment(line, base).verdict
  expect(findings.filter(({ effect }) => effect === 'ask').map(({ span }) => line.slice(...span!))).toEqual([
    'touch x',
    '> notes.txt',
  ])
})
