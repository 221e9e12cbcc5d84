import { describeRef, type KubeObject, type ObjectStatus, type StatusResult } from '../../index.ts';
import { formatTable } from '../table.ts';
import { plain } from '../terminal.ts';
import { linesOf } from './helm-output.ts';
import { describeDrift, plural } from './plan-words.ts';
import { closingNotes, headingText, releaseShape, testsText } from './release-text.ts';

function hasDrifted({ state, drift }: ObjectStatus): boolean {
  return drift.length > 0 || state === 'missing';
}

function driftCell(object: ObjectStatus): string {
  if (object.unchecked) return 'not checked';
  return object.drift.length > 0 ? plural(object.drift.length, 'field') : hasDrifted(object) ? 'deleted' : 'none';
}

function uncheckedNotes(objects: readonly ObjectStatus[]): string[] {
  const reasons = [...new Set(objects.flatMap(({ unchecked }) => unchecked ?? []))];
  return reasons.map((reason) => {
    const concerned = objects.filter(({ unchecked }) => unchecked === reason);
    const what = concerned.length > 1 ? plural(concerned.length, 'object') : concerned.map(describeRef).join('');
    return `note: ${what} could not be checked for drift: ${reason}`;
  });
}

function objectLines(objects: readonly ObjectStatus[]): string[] {
  if (objects.length === 0) return [];
  const count = (test: (object: ObjectStatus) => unknown): number => objects.filter(test).length;
  const unchecked = count((object) => object.unchecked);
  const rows = objects.map((object) => [describeRef(object), object.state, driftCell(object), object.message]);
  return [
    'RESOURCES:',
    formatTable([['OBJECT', 'STATE', 'DRIFT', 'DETAIL'], ...rows]),
    '',
    ...objects.flatMap((object) =>
      object.drift.map((drift) => `drift: ${describeRef(object)}: ${describeDrift(drift)}`),
    ),
    ...objects.flatMap(({ handEdits }) =>
      handEdits.map(
        (edit) => `note: ${describeRef(edit)} has fields that ${edit.manager} added: ${edit.fields.join(', ')}`,
      ),
    ),
    ...uncheckedNotes(objects),
    `${count(({ state }) => state === 'ready')} of ${plural(objects.length, 'object')} ready, ${count(hasDrifted)} drifted${unchecked > 0 ? `, ${unchecked} not checked` : ''}`,
    '',
  ];
}

export function statusText({ release, objects }: StatusResult): string {
  const text = headingText(release) + linesOf(objectLines(objects)) + testsText(release) + closingNotes(release);
  return plain(text.replaceAll('\r\n', '\n'));
}

/** Helm's shape, and `objects` beside it. */
export function statusShape({ release, objects }: StatusResult): object {
  const resources: Record<string, KubeObject[]> = {};
  for (const { live } of objects) {
    if (!live) continue;
    const type = `${live.apiVersion.split('/').at(-1)}/${live.kind}`;
    resources[type] ??= [];
    resources[type].push(live);
  }
  return {
    ...releaseShape(release, objects.length > 0 ? resources : undefined),
    objects: objects.map(({ live: _live, ...object }) => object),
  };
}
