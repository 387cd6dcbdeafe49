import type { IsoDate } from '../../domain/dates';

/** A synthetic person, in PDL's own shape. */
export interface SimPerson {
  fnr: string;
  aktoerId: string | null;
  harSak: boolean;
  /** Tilgangsmaskinen shows them only to an employee who is cleared. */
  beskyttet?: boolean;
  /** The employees who have a temporary access to this one person. */
  enkelttilgang?: string[];
  /** Tilgangsmaskinen answers 500 to any call that names them. */
  accessCheckFails?: boolean;
  /** Such as a D-number that the person once had. */
  tidligereIdenter?: string[];
  foedselsdato: { foedselsdato: IsoDate | null; foedselsaar?: number }[];
  doedsfall: { doedsdato: IsoDate | null }[];
  doedfoedtBarn: { dato: IsoDate | null }[];
  forelderBarnRelasjon: { relatertPersonsIdent: string | null; relatertPersonsRolle: string }[];
  folkeregisterpersonstatus: {
    status: string;
    folkeregistermetadata: { ajourholdstidspunkt?: string | null; gyldighetstidspunkt?: string | null };
  }[];
  bostedsadresse: { gyldigFraOgMed: string | null; gyldigTilOgMed: string | null }[];
}

const WEIGHTS = [
  [3, 7, 6, 1, 8, 9, 4, 5, 2],
  [5, 4, 3, 2, 7, 6, 5, 4, 3, 2],
];

/** Appends the two check digits. Some beginnings have none, and give a longer text. */
const withCheckDigits = (nineDigits: string): string =>
  WEIGHTS.reduce((digits, weights) => {
    const sum = weights.reduce((total, weight, i) => total + weight * Number(digits[i]), 0);
    return digits + String((11 - (sum % 11)) % 11);
  }, nineDigits);

/** The simulated population. As in VTP, an aktørId is 99 and the fødselsnummer. */
export class SimPopulation {
  private serial = 0;

  constructor(private readonly byFnr: Record<string, SimPerson>) {}

  find(ident: string): SimPerson | undefined {
    const fnr = ident.length === 13 ? ident.slice(2) : ident;
    if (!/^\d{11}$/.test(fnr)) return undefined;
    return (
      this.byFnr[fnr] ??
      Object.values(this.byFnr).find(({ tidligereIdenter }) => tidligereIdenter?.includes(fnr))
    );
  }

  /** Adds a person, or changes the given facts about one. */
  put(facts: Partial<SimPerson> = {}): SimPerson {
    const fnr = facts.fnr ?? this.newFnr();
    const person = (this.byFnr[fnr] ??= {
      fnr,
      aktoerId: `99${fnr}`,
      harSak: true,
      foedselsdato: [],
      doedsfall: [],
      doedfoedtBarn: [],
      forelderBarnRelasjon: [],
      folkeregisterpersonstatus: [{ status: 'bosatt', folkeregistermetadata: {} }],
      bostedsadresse: [],
    });
    Object.assign(person, facts, { fnr });
    for (const { relatertPersonsIdent, relatertPersonsRolle } of facts.forelderBarnRelasjon ?? [])
      if (relatertPersonsRolle !== 'BARN') this.addChild(relatertPersonsIdent, fnr);
    return person;
  }

  /** PDL shows a relation from both of its ends. */
  private addChild(parent: string | null, child: string): void {
    const relasjoner = this.byFnr[parent ?? '']?.forelderBarnRelasjon;
    if (relasjoner?.every(({ relatertPersonsIdent }) => relatertPersonsIdent !== child))
      relasjoner.push({ relatertPersonsIdent: child, relatertPersonsRolle: 'BARN' });
  }

  /** 40 added to the month marks a number as one of NAV's synthetic ones. */
  newFnr(): string {
    for (;;) {
      const n = this.serial++;
      const [day, month, individual] = [
        10 + (n % 19),
        41 + (Math.floor(n / 19) % 12),
        100 + Math.floor(n / 228),
      ];
      const fnr = withCheckDigits(`${day}${month}90${individual}`);
      if (fnr.length === 11 && !this.byFnr[fnr]) return fnr;
    }
  }
}
