import { Menu as Base } from '@base-ui/react/menu'
import { Popover as BasePopover } from '@base-ui/react/popover'
import { type LucideIcon } from 'lucide-react'
import type { ComponentProps, MouseEvent, ReactElement, ReactNode } from 'react'
import { create } from 'zustand'
import { cx } from './class-names.ts'
import { Kbd } from './indicators.tsx'
import styles from './popup.module.css'
import { popupLayer } from './popup-layer.ts'
import { attempt } from './Toasts.tsx'

interface MenuAction {
  readonly label: string
  readonly icon?: LucideIcon
  readonly shortcut?: string
  readonly disabled?: boolean
  readonly danger?: boolean
  /** A failure is shown as a toast. */
  readonly run: () => unknown
}

/** Falsy entries are left out, so that one can be written as `condition && {...}`. */
export type MenuEntry = MenuAction | 'separator' | false | undefined

type Placement = Pick<ComponentProps<typeof Base.Positioner>, 'side' | 'align'>

function Entry({ label, icon: Icon, shortcut, disabled, danger, run }: MenuAction): ReactNode {
  return (
    <Base.Item className={cx(styles.item, danger && styles.danger)} disabled={disabled} onClick={() => attempt(run)}>
      {Icon && <Icon size={14} />}
      <span className={styles.text}>{label}</span>
      {shortcut && <Kbd shortcut={shortcut} />}
    </Base.Item>
  )
}

type Entries = readonly MenuEntry[] | (() => readonly MenuEntry[])

function EntryList({ items }: { readonly items: Entries }): ReactNode {
  return (typeof items === 'function' ? items() : items).map((entry, index) =>
    entry === 'separator' ? (
      <Base.Separator key={index} className={styles.separator} />
    ) : (
      entry && <Entry key={index} {...entry} />
    ),
  )
}

interface MenuProps extends Placement {
  readonly trigger: ReactElement
  /** A function is called only while the menu is open. */
  readonly items: Entries
}

export function Menu({ trigger, items, side, align = 'end' }: MenuProps): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner {...popupLayer} side={side} align={align} sideOffset={4}>
          <Base.Popup className={styles.popup} tabIndex={0}>
            <EntryList items={items} />
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  )
}

interface ContextMenu {
  readonly at: DOMRect
  readonly items: readonly MenuEntry[]
  readonly opener: Element | null
}

const useContextMenu = create<{ menu?: ContextMenu }>(() => ({}))

/**
 * For `onContextMenu`, which the Menu key and Shift+F10 also raise. It also serves the `onClick` of a button in a long
 * list, where a `Menu` in each row would be slow to draw.
 */
export function openContextMenu(event: MouseEvent | globalThis.MouseEvent, items: readonly MenuEntry[]): void {
  event.preventDefault()
  event.stopPropagation()
  const button = event.type === 'click' && event.currentTarget instanceof Element ? event.currentTarget : undefined
  const at = button?.getBoundingClientRect() ?? new DOMRect(event.clientX, event.clientY)
  useContextMenu.setState({ menu: { at, items, opener: button ?? document.activeElement } })
}

/** The focus goes back at once, so that a dialog which the chosen entry opens returns it to the same place. */
function closeContextMenu({ opener }: ContextMenu): void {
  useContextMenu.setState({ menu: undefined })
  if (opener instanceof HTMLElement) opener.focus()
}

export function ContextMenus(): ReactNode {
  const menu = useContextMenu((state) => state.menu)
  if (!menu) return null
  return (
    <Base.Root open onOpenChange={(open) => open || closeContextMenu(menu)}>
      <Base.Portal>
        <Base.Positioner {...popupLayer} anchor={{ getBoundingClientRect: () => menu.at }} align="start">
          <Base.Popup className={styles.popup} tabIndex={0} aria-label="Actions" finalFocus={false}>
            <EntryList items={menu.items} />
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  )
}

interface PopoverProps extends Placement {
  readonly trigger: ReactElement
  readonly label: string
  readonly open?: boolean
  readonly onOpenChange?: (open: boolean) => void
  readonly children: ReactNode
}

/** A small panel under a button. Its children are mounted only while it is open. */
export function Popover({ trigger, label, side, align = 'end', children, ...state }: PopoverProps): ReactNode {
  return (
    <BasePopover.Root {...state}>
      <BasePopover.Trigger render={trigger} />
      <BasePopover.Portal>
        <BasePopover.Positioner className={styles.positioner} side={side} align={align} sideOffset={6}>
          <BasePopover.Popup className={cx(styles.popup, styles.popover)} aria-label={label}>
            {children}
          </BasePopover.Popup>
        </BasePopover.Positioner>
      </BasePopover.Portal>
    </BasePopover.Root>
  )
}
