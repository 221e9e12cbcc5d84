import { medians, takeTurns } from '../measure.mjs';
import { printNote, printTable, seconds, speedUp, times, whole } from '../report.mjs';
import { LINKS } from '../test-bed.mjs';
import { davitCommand } from '../tools.mjs';
import { generated } from '../workloads.mjs';

const RELEASES = [
  { objects: 10, revisions: 2 },
  { objects: 100, revisions: 10 },
];

/** Every tool takes the same arguments. Each rollback undoes the last revision's change of one object. */
const COMMANDS = [
  { name: 'status' },
  { name: 'history' },
  { name: 'get manifest' },
  { name: 'get values' },
  { name: 'rollback', flags: ['--wait'] },
];

const programOf = (tool) => tool.list.slice(0, -1);

/** Gives the namespace of a release that davit has deployed. */
async function deployRelease(bed, { objects, revisions }) {
  const namespace = await bed.freshNamespace();
  const deploy = [...davitCommand, 'deploy', 'rel', ...generated(objects).chart, '-n', namespace];
  for (let revision = 1; revision <= revisions; revision++)
    await bed.run([...deploy, '--set', `note=revision-${revision}`], LINKS[0]);
  return namespace;
}

async function timeRelease(bed, release, { tools, links, repeats }) {
  // A rollback rewrites the records, so each tool has a copy of its own.
  const namespaces = new Map();
  for (const tool of tools) namespaces.set(tool, await deployRelease(bed, release));

  const rows = [];
  for (const { name, flags = [] } of COMMANDS) {
    for (const link of links) {
      const results = await takeTurns(tools, repeats, (tool) =>
        bed.run([...programOf(tool), ...name.split(' '), 'rel', '-n', namespaces.get(tool), ...flags], link),
      );
      const byTool = Object.fromEntries(tools.map((tool) => [tool.name, medians(results[tool.name])]));
      const samples = Object.values(byTool);
      const requests = samples.map((sample) => whole(sample.requests)).join(' / ');
      rows.push([name, link.name, ...samples.map(({ ms }) => seconds(ms)), times(speedUp(byTool)), requests]);
    }
  }

  for (const namespace of namespaces.values()) {
    await bed.admin.deleteAll(`/apis/apps/v1/namespaces/${namespace}/deployments`);
    await bed.settle(namespace);
  }
  return rows;
}

export async function commandsSuite(settings) {
  const bed = await settings.testBed();
  const header = ['command', 'link', ...settings.tools.map(({ name }) => `${name} s`), 'speed-up', 'requests'];
  for (const release of RELEASES) {
    const title = `Commands on a release of ${release.objects} objects and ${release.revisions} revisions`;
    printTable(title, header, await timeRelease(bed, release, settings));
  }
  printNote(
    "Helm 3's status reads only the record. Helm 4's also reads the objects, and davit's checks them for drift.",
  );
}
