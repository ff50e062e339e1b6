; Adds the `weft` command. Windows has this folder on every user's PATH, so the PATH itself is left alone.
!define WEFT_COMMAND "$LOCALAPPDATA\Microsoft\WindowsApps\weft.cmd"

!macro customInstall
  FileOpen $0 "${WEFT_COMMAND}" w
  FileWrite $0 '@echo off$\r$\nsetlocal$\r$\nset ELECTRON_RUN_AS_NODE=1$\r$\n'
  FileWrite $0 '"$INSTDIR\${APP_EXECUTABLE_FILENAME}" "$INSTDIR\resources\app\dist\node\weft.js" %*$\r$\n'
  FileClose $0
!macroend

!macro customUnInstall
  Delete "${WEFT_COMMAND}"
!macroend
