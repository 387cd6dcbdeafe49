import { CancellationScope } from '@temporalio/workflow';

/**
 * Runs one activity at a time, and lets a signal handler cut it short.
 *
 * A signal cannot end an activity's backoff, so the activity is cancelled and the caller schedules it again.
 * It must have WAIT_CANCELLATION_COMPLETED: an attempt under way then runs to its end, and two never overlap.
 */
export class InterruptibleActivity {
  private scope?: CancellationScope;
  private interrupted = false;
  running = false;

  /** Gives undefined if the activity was interrupted before it had a result. */
  run<T>(activity: () => Promise<T>): Promise<T | undefined> {
    this.interrupted = false;
    this.running = true;
    this.scope = new CancellationScope();
    return this.scope.run(activity).then(
      (result) => {
        this.running = false;
        return result;
      },
      (error: unknown) => {
        this.running = false;
        if (this.interrupted) return undefined;
        throw error;
      },
    );
  }

  interrupt(): void {
    this.interrupted = true;
    this.scope?.cancel();
  }
}
