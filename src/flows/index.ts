// This folder puts each flow together from its clients, intake, activities and routes. `FlowDefinition` in flow.ts says what a flow
// must provide, and `FlowRunner` in runner.ts runs any flow in the same way.

import type { ServiceConfig } from '../config';
import { createAbonnentFlow } from './abonnent';
import { createArbeidsflytFlow } from './arbeidsflyt';
import type { SharedServices, FlowDefinition } from './flow';

/** The flows that the settings name. They connect to nothing until they are run. */
export function createConfiguredFlows(
  core: SharedServices,
  { abonnent, arbeidsflyt }: ServiceConfig,
): FlowDefinition[] {
  return [
    abonnent && createAbonnentFlow(core, abonnent),
    arbeidsflyt && createArbeidsflytFlow(core, arbeidsflyt),
  ].filter((flow) => flow !== undefined);
}
