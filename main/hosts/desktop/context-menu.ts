import { clipboard, type ContextMenuParams, Menu, type MenuItemConstructorOptions, type WebContents } from 'electron'
import { spellCheckItem } from './spelling.ts'

function* itemsFor(contents: WebContents, place: ContextMenuParams): Generator<MenuItemConstructorOptions> {
  if (place.misspelledWord) {
    for (const label of place.dictionarySuggestions) yield { label, click: () => contents.replaceMisspelling(label) }
    yield {
      label: 'Add to Dictionary',
      click: () => contents.session.addWordToSpellCheckerDictionary(place.misspelledWord),
    }
    yield { type: 'separator' }
  }
  if (place.linkURL) yield { label: 'Copy Link', click: () => void clipboard.writeText(place.linkURL) }
  if (place.mediaType === 'image') yield { label: 'Copy Image', click: () => contents.copyImageAt(place.x, place.y) }
  if (place.isEditable)
    yield* [
      { role: 'cut' },
      { role: 'copy' },
      { role: 'paste' },
      { role: 'selectAll' },
      { type: 'separator' },
      spellCheckItem(),
    ]
  else if (place.selectionText) yield { role: 'copy' }
}

/** The system's menu for text, links and images. Tabs and sessions have menus of the page's own. */
export function offerContextMenu(contents: WebContents): void {
  contents.on('context-menu', (_, place) => {
    const items = [...itemsFor(contents, place)]
    if (items.length > 0) Menu.buildFromTemplate(items).popup()
  })
}
