#!/bin/sh
# The `weft` command of the app on macOS. Link it into a folder on your PATH.
contents=$(dirname "$(readlink -f "$0")")/../..
ELECTRON_RUN_AS_NODE=1 exec "$contents/MacOS/Weft" "$contents/Resources/app/dist/node/weft.js" "$@"
