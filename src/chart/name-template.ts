import { TemplateSet } from '../template/template-set.ts';

const SOURCE = '--name-template';

/** The release name that a Go template gives, such as `web-{{ randAlpha 5 | lower }}`. It has functions but no data. */
export function nameFromTemplate(template: string): string {
  const templates = new TemplateSet();
  templates.add(SOURCE, template);
  return templates.execute(SOURCE, null);
}
