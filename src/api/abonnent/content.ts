// An event's content: the one answer about an event that names people.

import type { PdlClient } from '../../clients/abonnent/pdl';
import { describeAktoerer } from '../../domain/abonnent/aktoerer';
import { fpSakDeliveryBodyFor } from '../../domain/abonnent/fpsak-body';
import type { Hendelse } from '../../domain/abonnent/hendelse';
import { usableIdenter, findIdenterInText } from '../../domain/ident';
import { type StoredEventContent, loadEventContent } from '../../store/abonnent/content';
import { loadEventSituation } from '../../store/abonnent/situation';
import type { Database } from '../../store/database';
import { runWithDeadline } from '../../telemetry/work';
import { ACCESS_CHECK_TIMEOUT_MS, accessCheckDownError } from '../access';
import { type DriftApiRoute, defineRoute } from '../route';
import { findHendelseOr404, loadHendelseAuditSubjects } from './look-up-routes';
import * as schema from './schemas';

/** PDL answers for any of a person's idents, so more than a few add nothing. */
const MAX_LOOKUPS = 3;

const ERASED = { slettet: true, personidenter: [], dato: null, aktoerer: [], sendt: [], avslag: null };

/** A birth names only the child until it is verified, but it tells as much about a protected parent. */
async function parentsNotYetStored(
  pdl: PdlClient,
  hendelse: Hendelse,
  { foreldre }: StoredEventContent,
): Promise<string[]> {
  if (hendelse.type !== 'FOEDSEL' || foreldre?.length) return [];
  const identer = usableIdenter(hendelse.personidenter).slice(0, MAX_LOOKUPS);
  try {
    const families = await runWithDeadline(ACCESS_CHECK_TIMEOUT_MS, () =>
      Promise.all(identer.map((ident) => pdl.family(ident))),
    );
    return families.flatMap(({ parents }) => parents);
  } catch (error) {
    throw accessCheckDownError(error, "PDL cannot be asked for the child's parents, who may be protected");
  }
}

export const hendelseContentRoute = ({ sql }: Database, pdl: PdlClient): DriftApiRoute =>
  defineRoute({
    method: 'get',
    path: '/hendelser/{id}/innhold',
    summary:
      'Its idents and date, its aktører, what was sent, and the last refusal. Personal data. Checked and audited',
    params: schema.hendelseIdParamsSchema,
    answer: schema.hendelseContentSchema,
    async handle({ params, audit, isChecked }) {
      const { hendelseId } = await findHendelseOr404(sql, params.id);
      const [situation, eventContent] = [
        await loadEventSituation(sql, hendelseId),
        await loadEventContent(sql, hendelseId),
      ];
      const named = await loadHendelseAuditSubjects(sql, [hendelseId]);
      if (!situation || !eventContent) {
        await audit(sql, 'access', named, { showsNobody: true });
        return { hendelseId, ...ERASED };
      }

      const { hendelse, linked } = situation;
      const others = [
        // A refusal is another system's text, and may name others than the event does.
        ...findIdenterInText([eventContent.avslag?.tekst, hendelse.personidenter].join()),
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
        sendt: deliveries.map((levering) => ({
          ...levering,
          hendelse: fpSakDeliveryBodyFor(hendelse, levering),
        })),
        avslag: eventContent.avslag,
      };
    },
  });
