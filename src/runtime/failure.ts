const MAX_ANSWER_LENGTH = 2000;

/**
 * An error that is safe to show anywhere. `code` and `detail` are our own words: they never hold
 * personal data, nor text from another system, which may quote it.
 */
export class Failure extends Error {
  override readonly name: string = 'Failure';
  /** Whether trying again is pointless. */
  readonly final: boolean = false;
  /** More to log than the message, under the same rule. With these, the log also says where it was thrown. */
  readonly logFields?: object;
  readonly #answer?: string;

  constructor(
    readonly code: string,
    readonly detail?: string,
    answer?: string,
  ) {
    super(detail ? `${code}: ${detail}` : code);
    this.#answer = answer;
  }

  /** What the other system said. It may quote a person, so it is for PostgreSQL alone, and no logger can reach it. */
  static answerOf(error: unknown): string | undefined {
    if (!(error instanceof Failure) || !error.#answer) return undefined;
    return error.#answer.slice(0, MAX_ANSWER_LENGTH).toWellFormed().replaceAll('\0', '');
  }
}

/** A failure that the same input will meet every time. */
export class NonRetryableFailure extends Failure {
  override readonly final = true;
}

/** A set-up that would do harm. Waiting does not mend it, so the process ends. */
export class FatalSetupFailure extends Failure {}

/** What may be said about any error. The message of a foreign error is never among it. */
export function safeErrorMessage(error: unknown): string {
  if (error instanceof Failure) return error.message;
  return `UNEXPECTED: ${error instanceof Error ? error.name : typeof error}`;
}

/** Log fields for an error: its cause and, unless that says it all, where it was thrown. */
export function errorLogFields(error: unknown): { cause: string; frames?: string[] } {
  const fields = error instanceof Failure ? error.logFields : {};
  if (!fields || !(error instanceof Error)) return { cause: safeErrorMessage(error) };
  const lines = (error.stack ?? '').replace(error.message, '').split('\n');
  return {
    cause: safeErrorMessage(error),
    ...fields,
    frames: lines.filter((line) => line.startsWith('    at ')),
  };
}

/** A failed attempt, as it is stored. */
export interface FailedAttempt {
  cause: string;
  answer?: string;
  retryInMs: number;
}
