export { resolveChart } from '../registry/resolve.ts';
export type { AccessOptions, ChartProgress, ChartSourceOptions, VerifyOptions } from '../registry/types.ts';
export { writeJsonAsYaml } from '../yaml/write.ts';
