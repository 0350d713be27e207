// The parts of the overview that `sonde report --view summary` has too.

import { useMemo, useState } from "preact/hooks";
import { OTHER_CODE } from "../data/folding";
import { NONE } from "../data/forest";
import { sumByStack, sumOf, weigh } from "../query/samples";
import { type HotFunction, heaviestPath, hotFunctions, isOfOwnCode } from "../query/summary";
import { useSession } from "../state/session";
import { ignoreDoubleClick } from "../ui/clicks";
import { costColumns, unsortable } from "../ui/columns";
import { baseName, formatAmount, formatShare, shareOf } from "../ui/format";
import { FunctionName, Name } from "../ui/parts";
import { type Column, Table } from "../ui/Table";
import { useLinksToFlameGraph } from "./links";

const MOST_FUNCTIONS = 6;
const MOST_CALLS = 3;
const LEAST_CALL_SHARE = 0.02;
const KEPT_AT_EACH_END_OF_PATH = 5;

/** A function of the user's, or below it one of its calls of a library. */
interface Row {
  hot: HotFunction;
  value: number;
  call?: string;
}

function HeaviestPath({ ofOwnCode }: { ofOwnCode: boolean }) {
  const { foldings, state, filter, update } = useSession();
  const profile = foldings.get({ frames: state.frames, mine: ofOwnCode && foldings.offersOwnCode });
  const { path, share } = useMemo(() => {
    const weights = weigh(profile, state.metric, filter);
    const { path, value } = heaviestPath(profile, weights);
    const middle = path.length - 2 * KEPT_AT_EACH_END_OF_PATH;
    if (middle > 1) path.splice(KEPT_AT_EACH_END_OF_PATH, middle, NONE);
    return { path, share: shareOf(value, weights.whole) };
  }, [profile, state.metric, filter]);
  if (path.length === 0) return null;
  const show = (fn: number) => {
    ignoreDoubleClick();
    update({ fn, at: undefined, view: "flame" });
  };
  return (
    <section class="path" aria-label="Heaviest path">
      <span class="faint">Heaviest path, {formatShare(share)}:</span>
      {path.map((fn, step) => (
        <button
          type="button"
          class="link"
          key={step}
          disabled={fn === NONE}
          onClick={() => show(fn)}
        >
          <Name name={fn === NONE ? "…" : profile.functions[fn].name} />
        </button>
      ))}
    </section>
  );
}

export function OwnCode() {
  const { foldings, profile, state, filter, weights } = useSession();
  const unfolded = foldings.get({ frames: state.frames, mine: false });
  const { rows, ofOwnCode } = useMemo(() => {
    const ofStack = sumByStack(unfolded, state.metric, filter);
    const ofOwnCode = isOfOwnCode(unfolded, ofStack, state.metric);
    const rows = hotFunctions(unfolded, ofStack, ofOwnCode, MOST_FUNCTIONS).flatMap(
      (hot): Row[] => [
        { hot, value: hot.value },
        ...hot.calls
          .slice(0, MOST_CALLS)
          .filter(([, value]) => value >= LEAST_CALL_SHARE * weights.whole)
          .map(([call, value]) => ({ hot, value, call })),
      ],
    );
    return { rows, ofOwnCode };
  }, [unfolded, state.metric, filter, weights]);
  const functionOf = ({ hot }: Row) => (hot.fn === NONE ? undefined : hot.fn);
  const links = useLinksToFlameGraph(functionOf);
  // Several rows select one function.
  const [picked, pick] = useState<Row>();
  const ofSelection = rows.filter((row) => functionOf(row) === state.fn);
  if (rows.length === 0 || state.metric.countsCalls) return null;

  const name = ({ hot, call }: Row) => {
    if (call)
      return (
        <span class="function library-call">
          <Name name={call} />
        </span>
      );
    return hot.fn === NONE ? (
      <Name name={OTHER_CODE} />
    ) : (
      <FunctionName fn={hot.fn} inlined={false} />
    );
  };
  const place = ({ hot: { hottestLine }, call }: Row) =>
    hottestLine &&
    !call &&
    `${baseName(profile.files[hottestLine.file] ?? "")}:${hottestLine.line}`;
  const [amount, share] = costColumns<Row>(state.metric.name, ({ value }) => value);
  const columns: Column<Row>[] = [
    amount,
    { ...share, title: "Share" },
    { title: "Function", cell: name },
    { title: "Hottest line", width: "28%", cell: (row) => <span class="faint">{place(row)}</span> },
  ];
  return (
    <section class="card">
      <h3>{ofOwnCode ? "Your code, with the libraries that it calls" : "Summary"}</h3>
      <Table
        label="Summary"
        columns={unsortable(columns)}
        rows={rows}
        selected={
          ofSelection.find((row) => row === picked) ??
          (state.fn === undefined ? undefined : ofSelection[0])
        }
        onSelect={(row, kind) => {
          pick(row);
          links.onSelect(row, kind);
        }}
        onOpen={links.onOpen}
      />
      <HeaviestPath ofOwnCode={ofOwnCode} />
    </section>
  );
}

/** Of the whole run, whatever the filters of the page are. */
export function Findings() {
  const { findings } = useSession().profile;
  return (
    <>
      {findings.map((finding) => (
        <p key={finding} class="finding">
          <b>Notable:</b> {finding}
        </p>
      ))}
    </>
  );
}

export function OtherMetrics() {
  const { profile, state, filter, update } = useSession();
  const totals = useMemo(
    () =>
      profile.metrics
        .filter((metric) => !metric.partOf && metric !== state.metric)
        .map((metric) => {
          const resource = metric.family === state.metric.family ? filter.resource : undefined;
          return { metric, resource, total: sumOf(profile, metric, { ...filter, resource }) };
        }),
    [profile, state.metric, filter],
  );
  if (totals.length === 0) return null;
  return (
    <section class="card">
      <h3>Also recorded</h3>
      {totals.map(({ metric, resource, total }) => (
        <button
          type="button"
          class="entry"
          key={metric.name}
          onClick={() => {
            ignoreDoubleClick();
            update({ metric, resource });
          }}
        >
          <span>{metric.name}</span>
          <span>{formatAmount(total, metric.unit)}</span>
        </button>
      ))}
    </section>
  );
}
