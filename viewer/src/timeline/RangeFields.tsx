import type { Range } from "../query/samples";
import { rangeBetween, secondsAt } from "../state/address";
import { useSession } from "../state/session";

/** The range as numbers, for the keyboard and for exact values. */
export function RangeFields({ whole }: { whole: Range }) {
  const { profile, state, update } = useSession();
  const { start, end } = state.range ?? whole;
  const [from, to] = [secondsAt(start, profile), secondsAt(end, profile)];
  const field = (label: string, value: number, toRange: (seconds: number) => Range | undefined) => (
    <input
      aria-label={label}
      inputMode="decimal"
      value={value}
      onChange={({ currentTarget }) => {
        const range = toRange(Number(currentTarget.value.replace(",", ".")));
        currentTarget.value = String(value);
        if (range) update({ range });
      }}
    />
  );
  return (
    <span class="range-fields faint">
      {field("From, in seconds", from, (seconds) => rangeBetween(seconds, to, profile))}
      to
      {field("To, in seconds", to, (seconds) => rangeBetween(from, seconds, profile))}s
    </span>
  );
}
