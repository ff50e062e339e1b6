import { describe, expect, it } from 'vitest'
import type { Rule } from '../../../common/rules.ts'
import { allow } from './scratch-project.ts'
import { assessment, base, expectLines, lines } from './shell-lines.ts'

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
