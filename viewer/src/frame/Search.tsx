import { useMemo } from "preact/hooks";
import { totalOf } from "../query/search";
import { useSession } from "../state/session";
import { countOf, formatShare, shareOf } from "../ui/format";

const ID = "search";

export function focusSearch() {
  document.getElementById(ID)?.focus();
}

export function Search() {
  const { profile, state, update, select, matches, weights, hottest } = useSession();
  const found = useMemo(() => hottest.filter((fn) => matches?.[fn]), [hottest, matches]);
  const total = useMemo(
    () => matches && totalOf(profile, state.metric, weights, matches),
    [profile, state.metric, weights, matches],
  );

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    if (event.key === "Enter" && found.length > 0) {
      const index = state.fn === undefined ? -1 : found.indexOf(state.fn);
      select(found.at(event.shiftKey ? Math.max(index, 0) - 1 : (index + 1) % found.length));
    } else if (event.key === "Escape") {
      update({ search: "" });
      event.currentTarget.blur();
    }
  };
  return (
    <div class="search">
      {total !== null && (
        <output class="faint">
          {countOf(found.length, "function")}, {formatShare(shareOf(total, weights.whole))}
        </output>
      )}
      <input
        id={ID}
        type="search"
        aria-label="Find a function"
        placeholder="Find a function  ( / )"
        spellcheck={false}
        autocomplete="off"
        value={state.search}
        onInput={(event) =>
          update({ search: event.currentTarget.value }, state.search ? "nudge" : "step")
        }
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
