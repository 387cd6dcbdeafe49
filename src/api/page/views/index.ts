import type { FunctionComponent } from 'preact';
import type { FlowName } from '../../../domain/flow-names';
import type { ViewProps } from '../state/place';
import { AuditLogView } from './audit';
import { ShadowDifferencesView } from './differences';
import { BehandlingDetailView } from './behandling';
import { BehandlingListView } from './behandlinger';
import { DeadLetterDetailView } from './dead-letter';
import { DeadLetterListView } from './dead-letters';
import { HendelseDetailView } from './hendelse';
import { HendelseListView } from './hendelser';
import { JournalpostDetailView } from './journalpost';
import { JournalpostListView } from './journalposter';
import { BulkActionView } from './many';
import { PlanResultView } from './plan';
import { SearchResultView } from './search';
import { ServiceStatusView } from './status';

/** By their names in the address, which is `#/<view>/<id>?<query>`. */
export const VIEWS_BY_PATH = new Map<string, FunctionComponent<ViewProps>>([
  ['', ServiceStatusView],
  ['soek', SearchResultView],
  ['hendelser', HendelseListView],
  ['hendelse', HendelseDetailView],
  ['many', BulkActionView],
  ['plan', PlanResultView],
  ['journalposter', JournalpostListView],
  ['journalpost', JournalpostDetailView],
  ['behandlinger', BehandlingListView],
  ['behandling', BehandlingDetailView],
  ['avvik', ShadowDifferencesView],
  ['dead-letters', DeadLetterListView],
  ['dead-letter', DeadLetterDetailView],
  ['audit', AuditLogView],
]);

/** An entry with a `flyt` is offered only where that flow runs. */
export const PAGE_MENU_ITEMS: { view: string; name: string; flyt?: FlowName }[] = [
  { view: 'hendelser', name: 'Events', flyt: 'abonnent' },
  { view: 'many', name: 'Many events', flyt: 'abonnent' },
  { view: 'dead-letters', name: 'Dead letters' },
  { view: 'avvik', name: 'Differences', flyt: 'arbeidsflyt' },
  { view: 'audit', name: 'Who has looked' },
];
