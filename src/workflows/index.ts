export { HendelseWorkflow } from './abonnent/hendelse';
export { DeadLetterWorkflow, RetentionWorkflow } from './upkeep';
export { BehandlingWorkflow, JournalpostWorkflow, OppgaveWorkflow } from './arbeidsflyt/inbox';
export { KontrollWorkflow } from './arbeidsflyt/nightly-check';
