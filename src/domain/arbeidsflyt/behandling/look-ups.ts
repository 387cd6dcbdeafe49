import type { OppgaveDecisionContext } from '../common/look-ups';
import type { EpochMillis } from '../common/time';
import type { SoknadLine } from './event';

/** A søknad as bidrag-bbm shows it now. */
export interface SoknadInBbm {
  avsluttet: boolean;
  enhet?: string;
  /** Those of its parties that have a status. */
  parter: Pick<SoknadLine, 'ident' | 'status'>[];
}

/** Who began a forholdsmessig fordeling, and where. */
export interface FordelingCreator {
  saksbehandler?: string;
  enhet?: string;
}

/** What the rules for søknader may ask, besides what all rules may. */
export interface SoknadLookUps {
  /** Null when bidrag-bbm has no such søknad. */
  soknad: (soknadsid: number) => Promise<SoknadInBbm | null>;
  /** The national ids of two people in a sak: `bm` receives the child maintenance, and `bp` must pay it. */
  roller: (sak: string) => Promise<{ bm?: string; bp?: string }>;
  /** Null when the behandling is no forholdsmessig fordeling. */
  fordeling: (behandlingsid: number) => Promise<FordelingCreator | null>;
}

export interface SoknadDecisionContext extends OppgaveDecisionContext, SoknadLookUps {
  /**
   * When the service first started with TOPIC_BEHANDLING. The old application has dealt with the messages from before
   * then.
   */
  firstStart: EpochMillis;
  /** What happened up to this time, somebody may have acted on without our having a record of it. */
  unknownUntil: EpochMillis;
}
