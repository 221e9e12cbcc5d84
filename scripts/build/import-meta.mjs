// QuickJS's loader reads import.meta.url, which a CommonJS bundle lacks.
import { pathToFileURL } from 'node:url';

const url = /* @__PURE__ */ (() => pathToFileURL(__filename).href)();

export { url as 'import.meta.url' };
