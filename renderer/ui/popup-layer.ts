import styles from './popup.module.css'

/** For the box that places a menu or a list. It stands at the end of the page, outside every other landmark. */
export const popupLayer = { className: styles.positioner, role: 'region', 'aria-label': 'Pop-up' }
