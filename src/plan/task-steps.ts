import { type Step, StepGraph } from './step-graph.ts';
import { hasReadiness, isWritten, type Task } from './task.ts';

export interface Write {
  task: Task;
  step: Step;
}

/** A graph of steps that knows each task's. A task may lack either, as one that is up to date does. */
export class TaskSteps extends StepGraph {
  readonly #writes = new Map<Task, Step>();
  readonly #waits = new Map<Task, Step>();

  addWrite(task: Task, mode: Extract<Step, { type: 'write' }>['mode'], start: Step | undefined, reason: string): Step {
    const step = this.add({ type: 'write', task, mode }, [start], reason);
    this.#writes.set(task, step);
    return step;
  }

  writeOf(task: Task): Step | undefined {
    return this.#writes.get(task);
  }

  waitOf(task: Task): Step | undefined {
    return this.#waits.get(task);
  }

  /** The writes that the plan shows for those tasks. */
  plannedWrites(tasks: readonly Task[]): Write[] {
    return tasks.filter(isWritten).flatMap((task) => {
      const step = this.writeOf(task);
      return step ? [{ task, step }] : [];
    });
  }

  /** The step after which the task's object is ready. It is added when first asked for. */
  readyOf(task: Task, start?: Step): Step | undefined {
    const exists = isWritten(task) || task.live !== undefined;
    if (!this.#waits.has(task) && exists && hasReadiness(task)) {
      this.#waits.set(task, this.add({ type: 'wait', task }, [this.writeOf(task) ?? start]));
    }
    return this.#waits.get(task) ?? this.writeOf(task);
  }
}
