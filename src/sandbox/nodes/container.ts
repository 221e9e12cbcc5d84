const RESTART_MS = 1000;
/** A failed pull is tried again this often, and shows as ErrImagePull for the first part of each round. */
const PULL_ROUND_MS = 10_000;
const PULL_ATTEMPT_MS = 1000;

const SCRIPTED_IMAGE =
  /(?:^|\/)sandbox\/(crash-loop|pull-error|slow-start|restarts|never-ready)(?::(\d+(?:\.\d+)?))?(?=$|[:@])/;

/** What an image's name asks of its container. */
interface Script {
  pulls: boolean;
  crashes: number;
  /** How long it runs before it is ready, or done. */
  workMs: number;
}

export interface ContainerPlan {
  image: string;
  /** It exits when its work is done, as in a Job or an init container. */
  finishes: boolean;
  /** It is started again after a crash. */
  restarts: boolean;
}

export type Stage = 'queued' | 'pull-failed' | 'pull-back-off' | 'back-off' | 'working' | 'ready' | 'done' | 'failed';

/** A container at one moment. Times are in milliseconds from when its turn came. */
export interface Moment {
  stage: Stage;
  restartCount: number;
  /** When the latest attempt began. */
  attemptAt: number;
  /** When this stage began, and when it will end. */
  since: number;
  until: number;
}

function scriptOf(image: string): Script {
  const [, name, amount] = SCRIPTED_IMAGE.exec(image) ?? [];
  const healthy = { pulls: true, crashes: 0, workMs: 0 };
  switch (name) {
    case 'crash-loop':
      return { ...healthy, crashes: Infinity };
    case 'restarts':
      return { ...healthy, crashes: Math.floor(Number(amount ?? 1)) };
    case 'pull-error':
      return { ...healthy, pulls: false };
    case 'slow-start':
      return { ...healthy, workMs: Number(amount ?? 5) * 1000 };
    case 'never-ready':
      return { ...healthy, workMs: Infinity };
    default:
      return healthy;
  }
}

export function containerAt({ image, finishes, restarts }: ContainerPlan, elapsed: number): Moment {
  const first = { restartCount: 0, attemptAt: 0, since: 0, until: Infinity };
  if (elapsed < 0) return { ...first, stage: 'queued' };
  const { pulls, crashes, workMs } = scriptOf(image);

  if (!pulls) {
    const round = elapsed - (elapsed % PULL_ROUND_MS);
    const failedAt = round + PULL_ATTEMPT_MS;
    return elapsed < failedAt
      ? { ...first, stage: 'pull-failed', since: round, until: failedAt }
      : { ...first, stage: 'pull-back-off', since: failedAt, until: round + PULL_ROUND_MS };
  }
  if (crashes > 0 && !restarts) return { ...first, stage: 'failed' };

  const restartCount = Math.min(crashes, Math.floor(elapsed / RESTART_MS));
  const attemptAt = restartCount * RESTART_MS;
  const attempt = { restartCount, attemptAt, since: attemptAt };
  if (restartCount < crashes) return { ...attempt, stage: 'back-off', until: attemptAt + RESTART_MS };
  if (elapsed < attemptAt + workMs) return { ...attempt, stage: 'working', until: attemptAt + workMs };
  return { ...attempt, stage: finishes ? 'done' : 'ready', since: attemptAt + workMs, until: Infinity };
}
