/**
 * Tells these recipients' workflows that something waits for them.
 * Background work, which is a first start's history and the nightly check, gives way to all that is new.
 */
export type Wake = (recipients: string[], urgency?: 'new' | 'background') => Promise<void>;
