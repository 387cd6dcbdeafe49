// An event's content: the one answer about an event that names people.

import type { Pdl } from '../../clients/abonnent/pdl';
import { describeAktoerer } from '../../domain/abonnent/aktoerer';
import { bodyFor } from '../../domain/abonnent/fpsak-body';
import type { Hendelse } from '../../domain/abonnent/hendelse';
import { usableIdenter, findIdenterIn } from '../../domain/ident';
import { type StoredContent, loadContent } from '../../store/abonnent/content';
import { loadSituation } from '../../store/abonnent/situation';
import type { Database } from '../../store/database';
import { withinMs } from '../../telemetry/work';
import { CHECK_PATIENCE_MS, checkIsDown } from '../access';
import { type Route, route } from '../route';
import { findOrRefuse, subjects } from './look-up-routes';
import * as schema from './schemas';

/** PDL answers for any of a person's idents, so more than a few add nothing. */
const MAX_LOOKUPS = 3;

const ERASED = { slettet: true, personidenter: [], dato: null, aktoerer: [], sendt: [], avslag: null };

/** A birth names only the child until it is verified, but it tells as much about a protected parent. */
async function parentsNotYetStored(
  pdl: Pdl,
  hendelse: Hendelse,
  { foreldre }: StoredContent,
): Promise<string[]> {
  if (hendelse.type !== 'FOEDSEL' || foreldre?.length) return [];
  const identer = usableIdenter(hendelse.personidenter).slice(0, MAX_LOOKUPS);
  try {
    const families = await withinMs(CHECK_PATIENCE_MS, () =>
      Promise.all(identer.map((ident) => pdl.family(ident))),
    );
    return families.flatMap(({ parents }) => parents);
  } catch (error) {
    throw checkIsDown(error, "PDL cannot be asked for the child's parents, who may be protected");
  }
}

export const contentRoute = ({ sql }: Database, pdl: Pdl): Route =>
  route({
    method: 'get',
    path: '/hendelser/{id}/innhold',
    summary:
      'Its idents and date, its aktører, what was sent, and the last refusal. Personal data. Checked and audited',
    params: schema.hendelseIdParams,
    answer: schema.eventContent,
    async handle({ params, audit, isChecked }) {
      const { hendelseId } = await findOrRefuse(sql, params.id);
      const [situation, eventContent] = [
        await loadSituation(sql, hendelseId),
        await loadContent(sql, hendelseId),
      ];
      const named = await subjects(sql, [hendelseId]);
      if (!situation || !eventContent) {
        await audit(sql, 'access', named, { showsNobody: true });
        return { hendelseId, ...ERASED };
      }

      const { hendelse, linked } = situation;
      const others = [
        // A refusal is another system's text, and may name others than the event does.
        ...findIdenterIn([eventContent.avslag?.tekst, hendelse.personidenter].join()),
        // PDL often drops the parents of an annulled birth, and its chain remembers them.
        ...linked.flatMap(({ aktoerIder }) => aktoerIder),
        ...(isChecked ? await parentsNotYetStored(pdl, hendelse, eventContent) : []),
      ];
      await audit(
        sql,
        'access',
        named.map((one) => ({
          ...one,
          andreIdenter: [...new Set([...(one.andreIdenter ?? []), ...others])],
        })),
      );
      const deliveries = hendelse.deliveries.filter(({ avsender }) => avsender !== 'SKYGGE');
      return {
        ...hendelse,
        slettet: false,
        aktoerer: describeAktoerer(hendelse, eventContent.foreldre ?? [], eventContent.medSak),
        sendt: deliveries.map((levering) => ({ ...levering, hendelse: bodyFor(hendelse, levering) })),
        avslag: eventContent.avslag,
      };
    },
  });
