// The keys that work in every view.

import { useLayoutEffect } from "preact/hooks";
import type { State } from "../state/address";
import type { Session } from "../state/session";
import type { View } from "../views/views";
import { showHelp } from "./Help";
import { focusSearch } from "./Search";

function withoutNarrowestChoice({ search, zoom, fn }: State): Partial<State> {
  if (search) return { search: "" };
  if (zoom) return { zoom: undefined };
  if (fn !== undefined) return { fn: undefined, at: undefined };
  return { range: undefined, threads: undefined, resource: undefined };
}

/** Once the view is there, its arrow keys work without a click. */
function focusView() {
  requestAnimationFrame(() => document.querySelector<HTMLElement>(".view [tabindex]")?.focus());
}

export function useShortcuts({ state, update }: Session, views: View[]) {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const { key, target } = event;
      const isTyping = target instanceof Element && target.closest("input, select, dialog");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const view: View | undefined = views[Number(key) - 1];
      if (view) {
        update({ view: view.name });
        focusView();
      } else if (key === "/") focusSearch();
      else if (key === "?") showHelp();
      else if (key === "b") update({ bottomUp: !state.bottomUp, zoom: undefined, at: undefined });
      else if (key === "Escape") update(withoutNarrowestChoice(state));
      else return;
      event.preventDefault();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [state, update, views]);
}
