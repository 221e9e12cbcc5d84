import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Kubelet } from './kubelet.ts';
import type { ContainerView } from './pod.ts';

const WAITING_REASONS: Readonly<Record<string, string>> = {
  queued: 'PodInitializing',
  'pull-failed': "image can't be pulled",
  'pull-back-off': 'trying and failing to pull image',
};

interface Line {
  at: number;
  text: string;
}

function linesOf({ name, image, stage, origin, attemptAt, since }: ContainerView): Line[] {
  const opening = { at: origin + attemptAt, text: `sandbox: starting ${name} from ${image} (simulated)` };
  if (stage === 'working') return [opening];
  const outcome = stage === 'ready' || stage === 'done' ? `is ${stage}` : 'crashed with exit code 1';
  return [opening, { at: origin + since, text: `sandbox: ${name} ${outcome}` }];
}

function isRunning(container: ContainerView | undefined): boolean {
  return container?.stage === 'working' || container?.stage === 'ready';
}

/** Answers the API server's requests for logs, as a kubelet does. */
export function serveLogs(kubelet: Kubelet, request: IncomingMessage, response: ServerResponse): ServerResponse {
  const { pathname, searchParams: query } = new URL(`https://node${request.url}`);
  const [, endpoint, namespace = '', name = '', containerName = ''] = pathname.split('/');
  const refuse = (status: number, message: string): ServerResponse => response.writeHead(status).end(message);
  if (endpoint !== 'containerLogs') return refuse(501, 'containers do not run in the sandbox');

  const pod = { namespace, name };
  const container = kubelet.container(pod, containerName);
  const subject = `container "${containerName}" in pod "${name}"`;
  const previous = query.get('previous') === 'true';
  if (previous && container?.stage !== 'back-off' && !container?.restartCount) {
    return refuse(400, `previous terminated ${subject} not found`);
  }
  const waiting = container ? WAITING_REASONS[container.stage] : 'ContainerCreating';
  if (!container || waiting) return refuse(400, `${subject} is waiting to start: ${waiting}`);

  const earliest = Date.parse(query.get('sinceTime') ?? '') || 0;
  const stamp = (at: number): string => (query.get('timestamps') === 'true' ? `${new Date(at).toISOString()} ` : '');
  function send(lines: readonly Line[]): void {
    for (const { at, text } of lines) if (at >= earliest) response.write(`${stamp(at)}${text}\n`);
  }

  let lines = linesOf(previous ? { ...container, stage: 'failed' } : container);
  response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
  send(lines.slice(Math.max(0, lines.length - Number(query.get('tailLines') ?? Infinity))));
  if (previous || query.get('follow') !== 'true' || !isRunning(container)) return response.end();

  const unfollow = kubelet.follow(pod, () => {
    const current = kubelet.container(pod, containerName);
    const sent = lines.length;
    if (current && current.origin === container.origin) lines = linesOf(current);
    send(lines.slice(sent));
    if (isRunning(current) && current?.origin === container.origin) return;
    unfollow();
    response.end();
  });
  return response.on('close', unfollow);
}
