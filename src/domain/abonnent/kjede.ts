import { erSendt, type Hendelse, type Situasjon, type Slutt } from './hendelse';

/** A link counts only if it names an older event of the same type, which also rules out cycles. */
function foelger(later: Hendelse, earlier: Hendelse): boolean {
  if (later.tidligereHendelseId !== earlier.hendelseId || later.type !== earlier.type) return false;
  const order = later.opprettet.getTime() - earlier.opprettet.getTime() || later.offset - earlier.offset;
  return order > 0;
}

/** The events among `others` that `hendelse` goes back to, nearest first. */
function bakover(hendelse: Hendelse, others: Hendelse[]): Hendelse[] {
  const earlier = others.find((other) => foelger(hendelse, other));
  return earlier ? [earlier, ...bakover(earlier, others)] : [];
}

/** The events among `others` that go back to `hendelse`, in every fork. */
function framover(hendelse: Hendelse, others: Hendelse[]): Hendelse[] {
  return others
    .filter((other) => foelger(other, hendelse))
    .flatMap((later) => [later, ...framover(later, others)]);
}

/** The stored events that the event goes back to, nearest first, without bare links. */
export const forgjengere = ({ hendelse, lenket }: Pick<Situasjon, 'hendelse' | 'lenket'>): Hendelse[] =>
  bakover(hendelse, lenket).filter(({ bareLenke }) => !bareLenke);

/** The event's own chain: the oldest stored event that it goes back to, and then all that follow that one. */
function kjede({ hendelse, lenket }: Situasjon): Hendelse[] {
  const first = bakover(hendelse, lenket).at(-1) ?? hendelse;
  return [first, ...framover(first, [hendelse, ...lenket])];
}

/** The other events that are about the same thing: those of its chain, and those of the same person and type. */
function beslektede(situasjon: Situasjon): Hendelse[] {
  const all = new Set([...kjede(situasjon), ...situasjon.sammePerson]);
  return [...all].filter((other) => other !== situasjon.hendelse);
}

/** What FP-Sak may already have been told about this person and type. */
export const muligSendte = (situasjon: Situasjon): Hendelse[] =>
  [situasjon.hendelse, ...beslektede(situasjon)].filter(({ muligSendt }) => muligSendt);

/** The facts of this person and type that FP-Sak has confirmed, and has had no correction or annulment of. */
export function gjeldende(situasjon: Situasjon): { dato: Hendelse['dato']; egenKjede: boolean }[] {
  const others = beslektede(situasjon);
  return others
    .filter((other) => erSendt(other) && other.endringstype !== 'ANNULLERT')
    .filter((sent) => !framover(sent, others).some(erSendt))
    .map((sent) => ({ dato: sent.dato, egenKjede: kjede(situasjon).includes(sent) }));
}

/** The latest moment at which the event may have reached FP-Sak, or null if it never has. */
function sistMeldt(hendelse: Hendelse, { foerstKonsumert }: Situasjon): Date | null {
  if (hendelse.muligSendt) return hendelse.sistForsoekt;
  const lastKnownUnsent = hendelse.importert ?? hendelse.opprettet;
  return !hendelse.bareLenke && lastKnownUnsent <= foerstKonsumert ? foerstKonsumert : null;
}

/** The event that takes this one's place. A chain leads through one that will never be delivered for itself. */
function etterfoelger(hendelse: Hendelse, others: Hendelse[]): Hendelse | undefined {
  const passedOver: Hendelse['utfall'][] = ['FORKASTET', 'IKKE_I_PDL'];
  // A correction that changed nothing relied on this event's delivery, so it cannot stand in when that is to be redone.
  if (hendelse.sendesIgjen ?? hendelse.importert) passedOver.push('UENDRET', 'ERSTATTET');
  const replaces = ({ bareLenke, utfall, endringstype }: Hendelse): boolean =>
    !bareLenke && !passedOver.includes(utfall) && (utfall !== 'IKKE_SENDT' || endringstype === 'ANNULLERT');
  return framover(hendelse, others).find(replaces);
}

function erstattet({ hendelse, lenket }: Situasjon): Slutt | null {
  const successor = etterfoelger(hendelse, lenket);
  return successor ? { utfall: 'ERSTATTET', tekst: `Replaced by ${successor.hendelseId}` } : null;
}

/** The chain, from where it last began anew: an O that follows an annulment which FP-Sak has confirmed. */
function sisteDelAvKjeden(situasjon: Situasjon): Hendelse[] {
  const earlier = forgjengere(situasjon);
  const start = earlier.find((link, i) => {
    const before = earlier[i + 1];
    return link.endringstype === 'OPPRETTET' && before?.endringstype === 'ANNULLERT' && erSendt(before);
  });
  return start ? [start, ...framover(start, kjede(situasjon))] : kjede(situasjon);
}

function annullertFoerSending(situasjon: Situasjon): Slutt | null {
  const chain = sisteDelAvKjeden(situasjon);
  const [first] = chain;
  if (situasjon.hendelse.endringstype !== 'ANNULLERT' || first?.endringstype !== 'OPPRETTET') return null;
  // A sak that was opened after an INGEN_SAK has read the fact from the register itself.
  const mayBeKnown = chain.some((link) => sistMeldt(link, situasjon) !== null || link.utfall === 'INGEN_SAK');
  if (mayBeKnown) return null;
  return { utfall: 'ANNULLERT_FOER_SENDING', tekst: `Annuls ${first.hendelseId}, which was never sent` };
}

function uendret(situasjon: Situasjon): Slutt | null {
  const { hendelse } = situasjon;
  if (hendelse.endringstype !== 'KORRIGERT' || hendelse.dato === null || hendelse.muligSendt) return null;
  const meldt = (link: Hendelse): number => sistMeldt(link, situasjon)?.getTime() ?? 0;
  const last = kjede(situasjon)
    .filter((link) => link !== hendelse && meldt(link) > 0)
    .sort((a, b) => meldt(a) - meldt(b))
    .at(-1);
  if (!last || !erSendt(last) || last.dato !== hendelse.dato) return null;
  return { utfall: 'UENDRET', tekst: `FP-Sak got the same date with ${last.hendelseId}` };
}

/**
 * One person's events of one type take turns from verification to delivery. The waiting is done before
 * verification, so that it takes no place in the queue for FP-Sak.
 */
function foranIKoeen(situasjon: Situasjon): { ventPaa: Hendelse } | null {
  if (situasjon.hendelse.status !== 'MOTTATT') return null;
  const others = beslektede(situasjon);
  const willNeverCall = (other: Hendelse): boolean =>
    !other.muligSendt && etterfoelger(other, [situasjon.hendelse, ...others]) !== undefined;
  const ahead = others.find(
    (other) =>
      (other.status === 'SENDT_TIL_SORTERING' || other.status === 'GROVSORTERT') && !willNeverCall(other),
  );
  return ahead ? { ventPaa: ahead } : null;
}

/** What the event's relatives mean for it: it ends, it waits for its turn, or it goes on (null). */
export function kjedeDom(situasjon: Situasjon): Slutt | { ventPaa: Hendelse } | null {
  return (
    erstattet(situasjon) ?? annullertFoerSending(situasjon) ?? foranIKoeen(situasjon) ?? uendret(situasjon)
  );
}
