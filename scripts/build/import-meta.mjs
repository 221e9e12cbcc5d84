// QuickJS's loader reads import.meta.url, which a CommonJS bundle lacks.
import { pathToFileURL } from 'node:url';

const url = pathToFileURL(__filename).href;

export { url as 'import.meta.url' };
