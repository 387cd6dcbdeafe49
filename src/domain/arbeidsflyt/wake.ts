/**
 * Tells these recipients' workflows that messages wait for them. `background` gives the workflows a lower priority in
 * Temporal, so that new messages go first. It is used for the nightly check, and for old records that are read when
 * the service first starts.
 */
export type WakeRecipientWorkflows = (recipients: string[], urgency?: 'new' | 'background') => Promise<void>;
