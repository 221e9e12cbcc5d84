export type { RenderingOptions, ValuesInput } from '../chart/types.ts';
