// The API's codes in plain words. A code that is not here is shown as it is.

export const TYPE = { FOEDSEL: 'Birth', DOED: 'Death', DOEDFOEDSEL: 'Stillbirth', UTFLYTTING: 'Emigration' };

export const ENDRINGSTYPE = {
  OPPRETTET: 'new',
  KORRIGERT: 'corrected',
  ANNULLERT: 'annulled',
  OPPHOERT: 'ended',
};

export const UTFALL = {
  SENDT: 'Sent to FP-Sak',
  INGEN_SAK: 'Not sent: nobody had a sak',
  ERSTATTET: 'Replaced by a later event',
  ANNULLERT_FOER_SENDING: 'Not sent: it annuls something that never was',
  UENDRET: 'Not sent: FP-Sak has this date already',
  IKKE_I_PDL: 'Not sent: PDL never showed it',
  IKKE_RELEVANT: 'Not sent: of no use to FP-Sak',
  FORKASTET: 'Discarded by drift',
  VILLE_SENDT: 'A shadow would have sent it',
  IKKE_SENDT: 'Not sent: fp-mottak ended it without sending',
};

export const VENTER = {
  FORSINKELSE: 'Held in case it is corrected',
  AAPNINGSTID: 'Waiting for åpningstid',
  PDL: 'Waiting for PDL to show it',
  ANNEN_HENDELSE: "Waiting for the person's other event",
  PAUSE: 'Waiting for the pause to end',
};

export const STATUS = {
  MOTTATT: 'Being verified in PDL',
  SENDT_TIL_SORTERING: 'Asking FP-Sak for a sak',
  GROVSORTERT: 'Being delivered to FP-Sak',
};

export const SOM = {
  SAMME_ID: 'SAMME_ID: FP-Sak was restored, and has forgotten the id',
  NY_ID: 'NY_ID: FP-Sak has the id, but lost the event',
  BARE_NYE: 'BARE_NYE: only for aktører who were not told',
};

/** What drift can do to events, by the name of its route. */
export const INNGREP = {
  'kjoer-naa': {
    name: 'Run now',
    does: 'Ends any wait, lifts the hold, and lifts åpningstid for five minutes.',
  },
  forkast: {
    name: 'Discard',
    does: 'It is not sent, and nor is its annulment unless FP-Sak may have it. It can be reopened.',
  },
  gjenoppta: { name: 'Reopen', does: 'It meets the same rules again, once its hold is over.' },
  'send-igjen': {
    name: 'Send again',
    does: 'It is verified and sorted afresh. A repeat can open a needless revurdering.',
  },
};

export const word = (words, code) => words[code] ?? code;

export const kindOf = ({ type, endringstype }) => `${word(TYPE, type)}, ${word(ENDRINGSTYPE, endringstype)}`;

export function stateOf({ utfall, venterPaa, sisteFeil, status }) {
  if (utfall) return word(UTFALL, utfall);
  if (venterPaa) return word(VENTER, venterPaa);
  return word(STATUS, status) + (sisteFeil ? `, and failing with ${sisteFeil}` : '');
}
