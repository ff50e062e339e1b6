; Adds the `weft` command. Windows has this folder on every user's PATH, so the PATH itself is left alone.
!define WEFT_COMMAND "$LOCALAPPDATA\Microsoft\WindowsApps\weft.cmd"

!macro customInstall
  ; cmd.exe reads the file in another code page than it is written in, so the user's name is kept out of it.
  StrCpy $1 "$INSTDIR"
  StrLen $2 "$LOCALAPPDATA"
  StrCpy $3 "$INSTDIR" $2
  StrCmp $3 "$LOCALAPPDATA" 0 +3
  StrCpy $1 "$INSTDIR" "" $2
  StrCpy $1 "%LOCALAPPDATA%$1"
  FileOpen $0 "${WEFT_COMMAND}" w
  FileWrite $0 '@echo off$\r$\nsetlocal$\r$\nset ELECTRON_RUN_AS_NODE=1$\r$\n'
  FileWrite $0 '"$1\${APP_EXECUTABLE_FILENAME}" "$1\resources\app\dist\node\weft.js" %*$\r$\n'
  FileClose $0
!macroend

!macro customUnInstall
  Delete "${WEFT_COMMAND}"
!macroend
