import './ui/base.css'
import { createRoot } from 'react-dom/client'
import { Frame, startWindow } from './frame/index.ts'

startWindow()
createRoot(document.getElementById('root') ?? document.body).render(<Frame />)
