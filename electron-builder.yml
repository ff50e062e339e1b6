appId: dev.weft.app
productName: Weft
directories:
  output: release
  buildResources: build
# Everything else is bundled.
files:
  - dist/{node,preload,renderer}/**
  - '!node_modules/**'
  - node_modules/@vscode/ripgrep*/**
# Programs cannot start from an archive, and Electron's support for one takes a project's own .asar files for folders.
asar: false
npmRebuild: false
afterPack: ./scripts/after-pack.mjs
publish: null
# `npm run dist` also turns off grantFileProtocolExtraPrivileges, a fuse that an older `electronDist` lacks.
electronFuses:
  # The command line, the bundled agents and installed adapters run as this same program in Node mode.
  runAsNode: true
  # Without it NODE_EXTRA_CA_CERTS is dropped too, and no model can be reached through a company's proxy.
  enableNodeOptionsEnvironmentVariable: true
  enableNodeCliInspectArguments: false
  # Weft sets no cookie, and encrypting them would make the keychain ask.
  enableCookieEncryption: false
  # Flipping a fuse breaks Electron's own signature, and Apple Silicon kills an app without one.
  resetAdHocDarwinSignature: true
mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  extraResources:
    - { from: build/weft.sh, to: bin/weft }
  extendInfo:
    CFBundleDocumentTypes:
      - {
          CFBundleTypeName: Folder,
          CFBundleTypeRole: Viewer,
          LSHandlerRank: Alternate,
          LSItemContentTypes: [public.folder],
        }
win:
  target: nsis
linux:
  target: [AppImage, tar.gz]
  category: Development
deb:
  depends:
    [
      bubblewrap,
      socat,
      git,
      libgtk-3-0,
      libnotify4,
      libnss3,
      libxss1,
      libxtst6,
      xdg-utils,
      libatspi2.0-0,
      libuuid1,
      libsecret-1-0,
    ]
