import { type State, secondsAt } from "../state/address";
import { useSession } from "../state/session";
import { countOf } from "../ui/format";

function Chip({ text, without }: { text: string; without: Partial<State> }) {
  const { update } = useSession();
  return (
    <button
      type="button"
      class="chip"
      aria-label={`Remove the filter ${text}`}
      title="Remove this filter"
      onClick={() => update(without)}
    >
      <span>{text}</span>×
    </button>
  );
}

/** The filters that are in force, and what they leave. */
export function Filters() {
  const { profile, state, weights, amount, comparison } = useSession();
  const { range, threads, resource } = state;
  return (
    <div class="filters">
      {range && (
        <Chip
          text={`${secondsAt(range.start, profile)} to ${secondsAt(range.end, profile)} s`}
          without={{ range: undefined }}
        />
      )}
      {threads && (
        <Chip text={countOf(threads.length, "thread")} without={{ threads: undefined }} />
      )}
      {resource !== undefined && (
        <Chip text={profile.resources[resource].name} without={{ resource: undefined }} />
      )}
      {!comparison && (
        <span class="whole" data-value={weights.whole}>
          <b>{amount(weights.whole)}</b> {state.metric.name}
        </span>
      )}
    </div>
  );
}
