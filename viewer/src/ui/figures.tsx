// What the tooltip and the side panel say of a function.

import { NONE } from "../data/forest";
import { useSession } from "../state/session";
import { baseName, formatGrowth } from "./format";
import { Amount, Difference, Share, Swatch } from "./parts";

export function Whereabouts({ fn, inlined }: { fn: number; inlined: boolean }) {
  const { profile, palette } = useSession();
  const { module, file, line } = profile.functions[fn];
  return (
    <p class="whereabouts">
      <span>
        <Swatch colour={palette.ofModule(module)} />
        {profile.modules[module] || "no module"}
      </span>
      {file !== NONE && (
        <span title={profile.files[file]}>
          {baseName(profile.files[file])}
          {line > 0 && `:${line}`}
        </span>
      )}
      {inlined && <span class="tag">inlined</span>}
    </p>
  );
}

function CostFigure({ label, value }: { label: string; value: number }) {
  return (
    <>
      <dt>{label}</dt>
      <dd>
        <Amount value={value} />
      </dd>
      <dd>
        <Share value={value} />
      </dd>
    </>
  );
}

export function CostFigures({ total, self }: { total: number; self?: number }) {
  const { countsCalls } = useSession().state.metric;
  return (
    <dl class="figures">
      <CostFigure label={countsCalls ? "Calls" : "Total"} value={total} />
      {self !== undefined && !countsCalls && <CostFigure label="Self" value={self} />}
    </dl>
  );
}

export function ChangeFigures({ before, after }: { before: number; after: number }) {
  return (
    <dl class="figures">
      <dt>Before</dt>
      <dd>
        <Amount value={before} />
      </dd>
      <dt>After</dt>
      <dd>
        <Amount value={after} />
      </dd>
      <dt>Change</dt>
      <dd>
        <Difference value={after - before} />
      </dd>
      <dd>{formatGrowth(before, after)}</dd>
    </dl>
  );
}
