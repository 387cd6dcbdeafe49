// This folder puts each flow together from its clients, intake, activities and routes. `Flow` in flow.ts says what a flow
// must provide, and `FlowRunner` in runner.ts runs any flow in the same way.

import type { Config } from '../config';
import { abonnentFlow } from './abonnent';
import { arbeidsflytFlow } from './arbeidsflyt';
import type { Core, Flow } from './flow';

/** The flows that the settings name. They connect to nothing until they are run. */
export function flowsOf(core: Core, { abonnent, arbeidsflyt }: Config): Flow[] {
  return [abonnent && abonnentFlow(core, abonnent), arbeidsflyt && arbeidsflytFlow(core, arbeidsflyt)].filter(
    (flow) => flow !== undefined,
  );
}
