import { type Change, describeRef, type Plan } from '../../index.ts';
import { plain } from '../terminal.ts';
import { diffLines } from './object-diff.ts';
import {
  changedHooks,
  describeDrift,
  headline,
  losses,
  notableReason,
  plural,
  remarks,
  summary,
} from './plan-words.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
export const COMMENT_ROOM = 60_000;
const MOST_LISTED = 50;

/** Text that can become no markup, link or mention. */
export function escapeMarkdown(text: string): string {
  const escaped = plain(text.replace(/\s+/g, ' ')).replace(
    /[&<>`*_[\]|\\~$!]|^[-+#]/g,
    (character) => `&#${character.charCodeAt(0)};`,
  );
  return escaped.replace(/[@#](?=\w)(?<!&#)|:(?=\/\/)|(?<=www)\./g, '$&&#8203;');
}

function fenced(lines: readonly string[]): string {
  const text = plain(lines.join('\n'));
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}diff\n${text}\n${fence}`;
}

function cutTo(lines: readonly string[], room: number): readonly string[] {
  let used = 0;
  const end = lines.findIndex((line) => {
    used += line.length + 1;
    return used > room;
  });
  return end < 0 ? lines : [...lines.slice(0, end), `@ ${plural(lines.length - end, 'more line')} not shown`];
}

function bullets(items: readonly string[], prefix = ''): string {
  const more = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [...items.slice(0, MOST_LISTED), ...more].map((item) => `${prefix}- ${escapeMarkdown(item)}`).join('\n');
}

function titleOf(change: Change): string {
  const reason = notableReason(change);
  return `<b>${'event' in change ? `${change.event} hook` : change.action}</b> ${escapeMarkdown(`${describeRef(change)}${reason ? `: ${reason}` : ''}`)}`;
}

/** Each change with its diff, or with its title alone where room is short, or only counted. */
function changeSections(changes: readonly Change[], room: number): string[] {
  const titles = changes.map((change) => `- ${titleOf(change)}`);
  let spare = room - titles.join('\n\n').length;
  let used = 0;
  const sections = changes.flatMap((change, index) => {
    const title = titles[index] ?? '';
    const body =
      spare > 0
        ? [
            bullets(change.drift.map((drift) => `drift: ${describeDrift(drift)}`)),
            fenced(cutTo(diffLines(change.before, change.after), spare / 2)),
          ]
        : [];
    const full = `<details><summary>${titleOf(change)}</summary>\n\n${body.filter(Boolean).join('\n\n')}\n\n</details>`;
    const fits = full.length - title.length < spare;
    if (fits) spare -= full.length - title.length;
    used += (fits ? full : title).length + 2;
    return used > room ? [] : [fits ? full : title];
  });
  const cut = changes.length - sections.filter((section) => section.startsWith('<details>')).length;
  return cut > 0
    ? [...sections, `For reasons of length, the diffs of ${plural(cut, 'change')} are not shown.`]
    : sections;
}

/** The plan as a comment for a pull request. */
export function planMarkdown(plan: Plan, room: number = COMMENT_ROOM): string {
  const lost = losses(plan);
  const opening = [
    `### ${escapeMarkdown(headline(plan))}`,
    `**${escapeMarkdown(summary(plan))}**`,
    lost.length > 0 ? `> [!CAUTION]\n> **Data loss**, which needs \`--allow-data-loss\`:\n${bullets(lost, '> ')}` : '',
  ];
  const hooks = plan.hooks.map((hook) => `${hook.event} hook: ${describeRef(hook)}`);
  const closing = [bullets(hooks), bullets([...remarks(plan), ...plan.warnings])];
  const sections = changeSections(
    [...plan.changes, ...changedHooks(plan)],
    room - [...opening, ...closing].join('\n\n').length,
  );
  return [...opening, ...sections, ...closing].filter(Boolean).join('\n\n');
}
