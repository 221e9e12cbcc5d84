import type { DavitError } from '../../base/errors.ts';
import { compareStrings } from '../../base/go-string.ts';
import { resourcesFrom, withoutRepeats } from '../../resource/from-documents.ts';
import type { Resource } from '../../resource/resource.ts';
import { readDocuments, type Tracer } from '../output/documents.ts';
import { sortDocuments } from '../output/hooks.ts';
import { NOTES, type RenderedTemplates, renderTemplates } from '../render.ts';
import type { Chart, RenderedDocument, RenderInput } from '../types.ts';
import { finding, findingFrom, type LintFinding } from './findings.ts';
import { lintObject } from './objects.ts';

/** Renders the chart, and checks what comes out. */
export async function lintOutput(chart: Chart, input: RenderInput, minor: number): Promise<LintFinding[]> {
  let rendered: RenderedTemplates;
  try {
    rendered = await renderTemplates(chart, input);
  } catch (error) {
    return [findingFrom(error, 'templates/')];
  }
  // These are about the values at hand, which a chart may leave to its users.
  const findings = [...rendered.unmet, ...rendered.warnings].map((message) => finding('info', '', message));
  const onWarning = (message: string): void => void findings.push(finding('warning', '', message));

  const { manifests, hooks } = sortDocuments(documentsOf(rendered, findings), onWarning);
  const read = (document: RenderedDocument, role: 'object' | 'hook'): Resource[] => {
    const faults: DavitError[] = [];
    const onFault = (fault: DavitError): void => void faults.push(fault);
    const resources = resourcesFrom([document], { role, namespace: input.release.namespace, onFault, onWarning });
    // An object's name may come from a value that is required, and so is empty here.
    const severity = resources.length > 0 ? 'error' : 'warning';
    findings.push(...faults.map((fault) => findingFrom(fault, document.source, severity)));
    findings.push(...resources.flatMap((resource) => lintObject(resource, minor)));
    return resources;
  };
  for (const hook of hooks) read(hook, 'hook');
  const objects = manifests.flatMap((document) => read(document, 'object')).filter(({ role }) => role === 'object');
  // Two names may differ only by a value that is required, and so is empty here.
  const doubt = rendered.unmet.length > 0 ? 'info' : undefined;
  withoutRepeats(objects, {
    onWarning: (message) => findings.push(finding(doubt ?? 'warning', '', message)),
    onFault: (fault) => findings.push(findingFrom(fault, 'templates/', doubt)),
  });
  return findings;
}

/** Reads file by file, so that one that is broken hides nothing in the others. */
function documentsOf({ files, trace }: RenderedTemplates, findings: LintFinding[]): RenderedDocument[] {
  // Tracing is cheap only in the order in which the files ran, so they are sorted afterwards.
  const outputs = [...files]
    .filter(([source]) => !NOTES.test(source))
    .map(([source, text]) => ({ source, ...readOutput(source, text, trace) }))
    .sort((a, b) => compareStrings(a.source, b.source));
  for (const output of outputs) findings.push(...output.findings);
  return outputs.flatMap(({ documents }) => documents);
}

function readOutput(
  source: string,
  text: string,
  trace: Tracer,
): { documents: RenderedDocument[]; findings: LintFinding[] } {
  const findings: LintFinding[] = [];
  const firstLine = text.slice(text.lastIndexOf('\n', text.search(/\S/)) + 1);
  if (text.trim() && /^[ \t]/.test(firstLine) && !source.includes('/charts/')) {
    findings.push(finding('warning', source, 'the output starts with an indented line', 'trim it with {{- or -}}'));
  }
  try {
    return { documents: readDocuments(new Map([[source, text]]), trace), findings };
  } catch (error) {
    return { documents: [], findings: [...findings, findingFrom(error, source)] };
  }
}
