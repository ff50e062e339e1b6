appId: dev.weft.app
productName: Weft
directories:
  output: release
  buildResources: build
# Everything is bundled, so the app needs no node_modules.
files:
  - dist/{node,preload,renderer}/**
  - '!node_modules/**'
npmRebuild: false
publish: null
# `npm run dist` also turns off grantFileProtocolExtraPrivileges, a fuse that an older `electronDist` lacks.
electronFuses:
  # The bundled agents run as this same program in Node mode.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableCookieEncryption: true
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
win:
  target: nsis
linux:
  target: [AppImage, tar.gz]
  category: Development
