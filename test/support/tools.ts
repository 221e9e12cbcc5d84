import { missingTools, TOOLS } from '../../scripts/test-tools.mjs';

// Each is a path, or '' if it is missing, in which case its tests are left out. With DAVIT_TEST_ALL none may be.
export const helm4 = TOOLS.helm4.path;
export const helm3 = TOOLS.helm3.path;
export const sops = TOOLS.sops.path;
export const helmfile = TOOLS.helmfile.path;
export const dockerRegistry = TOOLS.dockerRegistry.path;
export const zsh = TOOLS.zsh.path;
export const fish = TOOLS.fish.path;
export const realCharts = TOOLS.realCharts.path;

const [missing] = missingTools();
if (missing && process.env.DAVIT_TEST_ALL) {
  throw new Error(`${missing.what} is missing, and DAVIT_TEST_ALL leaves out no test: ${missing.remedy}`);
}
