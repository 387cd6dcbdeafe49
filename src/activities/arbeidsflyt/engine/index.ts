// The engine has what is the same for every kind of recipient: the inbox, pauses and shadows, writes, and dead letters.

import type { BidragHttpClients } from '../../../clients/arbeidsflyt/bidrag';
import type { OppgaveWriter } from '../../../clients/arbeidsflyt/oppgave';
import type { InboxMessage } from '../../../domain/arbeidsflyt/fate';
import {
  type InboxMessageBody,
  RECIPIENT_KINDS,
  type RecipientKindName,
  recipientKindOf,
} from '../../../domain/arbeidsflyt/recipients';
import type { Clock } from '../../../domain/flow-names';
import type { KafkaRecord } from '../../../kafka/types';
import { Failure } from '../../../runtime/failure';
import {
  forwardMessagesToRecipient,
  INTERNAL_MESSAGE_TOPIC,
  summariseRemainingInbox,
  ConcurrentSaveFailure,
  loadKafkaRecordOfMessage,
  type RemainingInboxSummary,
  deferMessagesToLaterPass,
  takeInboxMessages,
  type TakenInboxMessage,
} from '../../../store/arbeidsflyt/inbox';
import type { Database } from '../../../store/database';
import { loadFlowState, requireSameShadowMode } from '../../../store/flow-state';
import type { PassResult, PostponedPass } from '../contract';
import { OppgaveOutlet } from './outlet';
import type { RecipientActionResult, RecipientPassInput, RecipientLoader } from './recipient';
import { settleMessagesAfterPass } from './settle';

/** Each message may cost a few calls, and nothing is settled until the pass ends. */
export const MESSAGES_PER_PASS = 25;

const NO_REST: RemainingInboxSummary = { some: false, unmerged: false, untried: false, newest: null };

export interface PassEngineDependencies {
  db: Database;
  /** Null in a shadow. */
  writer: OppgaveWriter | null;
  bidrag: BidragHttpClients;
  shadowDelayMs: number;
  /** Reads a dead letter's payload. Null unless it is a message for this recipient. */
  reread: (record: KafkaRecord, mottaker: string) => Promise<InboxMessageBody | null>;
  schedulerMaxRetry: number;
  clock: Clock;
}

interface Mode extends Pick<RecipientPassInput, 'unknownUntil' | 'firstStart'> {
  /** The pass only lists its writes, as a shadow does. */
  compares: boolean;
  paused: boolean;
}

/** Takes a recipient's messages, lets it merge and act as far as the mode allows, and gives each message its fate. */
export class PassEngine {
  constructor(
    private readonly dependencies: PassEngineDependencies,
    /** A kind is undefined when it is switched off. Its messages then stay in the inbox. */
    private readonly kinds: Record<RecipientKindName, RecipientLoader | undefined>,
  ) {}

  async pass(mottaker: string): Promise<PassResult | PostponedPass> {
    const kindName = recipientKindOf(mottaker);
    const kind = kindName && this.kinds[kindName];
    if (!kind) return 'FERDIG';
    return this.makePass(mottaker, kindName, kind).catch((error: unknown) => {
      // Drift can change a recipient in the middle of a pass, and that is no failure.
      if (error instanceof ConcurrentSaveFailure) return 'UFERDIG';
      throw error;
    });
  }

  /** Makes dead letters of the messages that a pass has failed on for the last time. */
  async park(mottaker: string, aarsak: string): Promise<void> {
    const kindName = recipientKindOf(mottaker);
    const kind = kindName && this.kinds[kindName];
    if (!kind) return;
    await this.loadMode();
    const messages = await this.take(mottaker, kindName, 'TATT');
    const ending = { mottaker, messages, lastAttempt: true };
    await settleMessagesAfterPass(this.dependencies, ending, { failure: new Failure(aarsak) });
  }

  private async makePass(
    mottaker: string,
    kindName: RecipientKindName,
    kind: RecipientLoader,
  ): Promise<PassResult | PostponedPass> {
    const { db, writer } = this.dependencies;
    const { compares, paused, ...times } = await this.loadMode();
    // Loaded before the messages are taken, so that its version shows if another pass settles them meanwhile.
    const recipient = await kind.load(mottaker);
    const taken = await this.take(mottaker, kindName);
    if (taken.length === 0) return 'FERDIG';
    const inbox = { mottaker, kinds: RECIPIENT_KINDS[kindName].meldinger };
    const rest =
      taken.length < MESSAGES_PER_PASS ? NO_REST : await summariseRemainingInbox(db.sql, inbox, taken);
    const messages = taken.filter(
      (message): message is TakenInboxMessage & InboxMessage => message.melding !== null,
    );
    const outlet = new OppgaveOutlet(db, mottaker, compares ? null : writer, this.dependencies.bidrag);
    const later = async <T>(result: T): Promise<T> =>
      deferMessagesToLaterPass(db.sql, taken).then(() => result);

    let acted: RecipientActionResult;
    try {
      const other = await recipient.merge(messages);
      if (other) {
        await forwardMessagesToRecipient(db.sql, taken, other);
        return rest.some ? 'UFERDIG' : 'FERDIG';
      }
      if (rest.unmerged) return await later('UFERDIG');
      if (paused) return await later('PAUSE');
      const waitMs = compares ? this.shadowWaitMs(taken, rest) : 0;
      if (waitMs > 0) return await later({ waitMs });
      acted = await recipient.act({ messages, more: rest.some, outlet, ...times });
    } catch (error) {
      if (error instanceof ConcurrentSaveFailure) throw error;
      acted = { failure: error as Error };
    }

    if (outlet.paused) return later('PAUSE');
    const differs = outlet.wouldHaveWritten.length > 0;
    // A shadow makes no writes, so another pass would only stop at the same place again.
    if (acted.unfinished && !differs) return 'UFERDIG';
    const ending = { mottaker, messages: taken, noted: compares ? outlet.wouldHaveWritten : undefined };
    const result = await settleMessagesAfterPass(this.dependencies, ending, acted);
    return (differs ? rest.untried : rest.some) ? 'UFERDIG' : result;
  }

  private async loadMode(): Promise<Mode> {
    const { db, writer } = this.dependencies;
    const { mode, pauses, watermarks } = await loadFlowState(db.sql, 'arbeidsflyt');
    // The pause that follows a shadow holds only writes, so that its list of differences stays up to date.
    const compares = mode !== 'LIVE';
    if (!compares) requireSameShadowMode(false, !writer);
    return {
      compares,
      paused: pauses.length > 0 && mode !== 'AWAITING_TAKE_OVER',
      unknownUntil: compares ? Infinity : watermarks.unknownUntil.getTime(),
      firstStart: watermarks.firstStart ?? null,
    };
  }

  /** Takes the waiting messages, and reads each dead letter anew, since drift may have edited it. Parked ones alone make no pass. */
  private async take(
    mottaker: string,
    kindName: RecipientKindName,
    status?: 'TATT',
  ): Promise<TakenInboxMessage[]> {
    const { db, reread } = this.dependencies;
    const taken = await takeInboxMessages(
      db.sql,
      { mottaker, kinds: RECIPIENT_KINDS[kindName].meldinger },
      MESSAGES_PER_PASS,
      status,
    );
    if (taken.every(({ role }) => role === 'parked')) return [];
    for (const message of taken.filter(({ melding }) => !melding)) {
      const record = await loadKafkaRecordOfMessage(db.sql, message);
      if (record) message.melding = await reread(record, mottaker);
    }
    return taken;
  }

  /** A shadow gives the old application its time after the newest message from Kafka. */
  private shadowWaitMs(taken: TakenInboxMessage[], { newest }: RemainingInboxSummary): number {
    const { shadowDelayMs, clock } = this.dependencies;
    const received = taken
      .filter(({ place }) => place.topic !== INTERNAL_MESSAGE_TOPIC)
      .map(({ mottatt }) => mottatt);
    return Math.max(...[newest, ...received].map(Number)) + shadowDelayMs - clock().getTime();
  }
}
