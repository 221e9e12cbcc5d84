import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DavitError } from '../base/errors.ts';
import { isRunning, killAll, type OwnProcess } from './processes.ts';

const PROCESSES_FILE = 'processes.json';

/** The three entries that a sandbox keeps in its folder. It never touches any other. */
export class SandboxFolder {
  readonly dir: string;
  /** Appears when the sandbox is ready. */
  readonly kubeconfig: string;
  readonly auditLog: string;
  /** Keys, logs, etcd's data and socket. Only its owner can enter it, and it marks the other two as the sandbox's. */
  readonly state: string;

  constructor(dir: string) {
    this.dir = dir;
    this.kubeconfig = join(dir, 'kubeconfig');
    this.auditLog = join(dir, 'audit.log');
    this.state = join(dir, '.davit-sandbox');
  }

  get isClaimed(): boolean {
    return existsSync(this.state);
  }

  get supervisor(): OwnProcess | undefined {
    return this.processes()[0];
  }

  /** Takes the folder for that supervisor, clearing what a dead one left. */
  async claim(supervisor: OwnProcess): Promise<void> {
    if (this.supervisor && isRunning(this.supervisor)) throw this.alreadyRunning();
    await this.clear();
    const foreign = [this.kubeconfig, this.auditLog].find((path) => existsSync(path));
    if (foreign) {
      throw new DavitError('sandbox', `${foreign} exists and is not a sandbox's`, {
        hint: 'choose another folder with --dir',
      });
    }

    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    const draft = mkdtempSync(`${this.state}-`);
    writeFileSync(join(draft, PROCESSES_FILE), JSON.stringify([supervisor]));
    try {
      // Of two that start together, only one can rename its folder into place.
      renameSync(draft, this.state);
    } catch {
      rmSync(draft, { recursive: true });
      throw this.alreadyRunning();
    }
  }

  record(started: OwnProcess): void {
    const file = join(this.state, PROCESSES_FILE);
    writeFileSync(`${file}.new`, JSON.stringify([...this.processes(), started]));
    renameSync(`${file}.new`, file);
  }

  /** Ends the sandbox's processes, other than this one, and removes its files. */
  async clear(): Promise<void> {
    if (!this.isClaimed) return;
    const others = (): OwnProcess[] => this.processes().filter(({ pid }) => pid !== process.pid);
    // The supervisor first, so that it starts nothing after the list is read.
    await killAll(others().slice(0, 1));
    await killAll(others());
    for (const path of [this.kubeconfig, this.auditLog, this.state]) {
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private processes(): OwnProcess[] {
    try {
      return JSON.parse(readFileSync(join(this.state, PROCESSES_FILE), 'utf8'));
    } catch {
      // Absent, or cut short by a power loss that also ended the processes.
      return [];
    }
  }

  private alreadyRunning(): DavitError {
    return new DavitError('sandbox', `a sandbox is already running in ${this.dir}`, {
      hint: `use it with KUBECONFIG=${this.kubeconfig}, or stop it with davit sandbox down`,
    });
  }
}
