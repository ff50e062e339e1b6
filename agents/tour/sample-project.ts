import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

export const BUG = 'total=$((total + price))'
export const FIX = 'total=$((total + price * count))'
export const FAREWELLS = ['Thank you!', 'Come again!'] as const

/** It needs nothing but a POSIX shell. */
export const sampleFiles = {
  'README.md': `# Corner shop

The sample project of Weft's tour. Change or delete anything here: the tour puts back what is missing.

- \`receipt.sh\` prints the receipt for \`basket.txt\`.
- \`test.sh\` checks it.
`,
  'basket.txt': 'apples 3 2\nbread 1 4\ncoffee 2 9\n',
  'receipt.sh': `#!/bin/sh
# Prints a receipt. Each line of the basket is: item, count, price.
total=0
while read -r item count price; do
  printf '%-8s %d x %2d\\n' "$item" "$count" "$price"
  ${BUG}
done < basket.txt
echo "Total: $total"
echo "${FAREWELLS[0]}"
`,
  'test.sh': `#!/bin/sh
receipt=$(sh receipt.sh)
echo "$receipt"
echo
case $receipt in
  *"Total: 28"*) printf '\\033[32mPASS\\033[0m the total counts every item\\n' ;;
  *) printf '\\033[31mFAIL\\033[0m the total should be 28\\n'; exit 1 ;;
esac
`,
}

export function writeMissingFiles(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  for (const [name, content] of Object.entries(sampleFiles)) {
    if (!existsSync(join(folder, name))) writeFileSync(join(folder, name), content)
  }
}
