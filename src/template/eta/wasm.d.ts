declare module '@jitl/quickjs-wasmfile-release-sync/wasm' {
  const bytes: Uint8Array;
  export default bytes;
}

// TypeScript declares this only with the DOM's types.
declare namespace WebAssembly {
  class Memory {
    constructor(pages: { initial: number; maximum: number });
  }
}
