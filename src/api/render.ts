export { type RenderOptions, type RenderResult, render } from '../actions/render.ts';
export { joinManifests } from '../chart/manifest.ts';
export { nameFromTemplate } from '../chart/name-template.ts';
export type { RenderedDocument, RenderedHook, RenderingOptions, ValuesInput } from '../chart/types.ts';
