export { type Constraint, parseConstraint, satisfies } from './constraint.ts';
export { compareVersions, formatVersion, parseVersion, type Version } from './version.ts';
