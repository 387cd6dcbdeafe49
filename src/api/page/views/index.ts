import type { FunctionComponent } from 'preact';
import type { FlowName } from '../../../domain/flow-names';
import type { ViewProps } from '../state/place';
import { Audit } from './audit';
import { Difference } from './differences';
import { Behandling } from './behandling';
import { Behandlinger } from './behandlinger';
import { DeadLetter } from './dead-letter';
import { DeadLetters } from './dead-letters';
import { Hendelse } from './hendelse';
import { Hendelser } from './hendelser';
import { Journalpost } from './journalpost';
import { Journalposter } from './journalposter';
import { Many } from './many';
import { CarriedOut } from './plan';
import { Search } from './search';
import { Status } from './status';

/** By their names in the address, which is `#/<view>/<id>?<query>`. */
export const VIEWS = new Map<string, FunctionComponent<ViewProps>>([
  ['', Status],
  ['soek', Search],
  ['hendelser', Hendelser],
  ['hendelse', Hendelse],
  ['many', Many],
  ['plan', CarriedOut],
  ['journalposter', Journalposter],
  ['journalpost', Journalpost],
  ['behandlinger', Behandlinger],
  ['behandling', Behandling],
  ['avvik', Difference],
  ['dead-letters', DeadLetters],
  ['dead-letter', DeadLetter],
  ['audit', Audit],
]);

/** An entry with a `flyt` is offered only where that flow runs. */
export const MENU: { view: string; name: string; flyt?: FlowName }[] = [
  { view: 'hendelser', name: 'Events', flyt: 'abonnent' },
  { view: 'many', name: 'Many events', flyt: 'abonnent' },
  { view: 'dead-letters', name: 'Dead letters' },
  { view: 'avvik', name: 'Differences', flyt: 'arbeidsflyt' },
  { view: 'audit', name: 'Who has looked' },
];
