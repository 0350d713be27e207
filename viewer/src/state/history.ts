import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Profile } from "../data/profile";
import { readAddress, type State, writeAddress } from "./address";

/** A "step" is one for the Back button. A "nudge", such as a typed letter, amends the last step. */
export type Update = (change: Partial<State>, kind?: "step" | "nudge") => void;

// Browsers refuse to change the address as often as a held key repeats.
const NUDGE_DELAY_MS = 150;

/** Keeps the state in the address, so that Back, reloading and links work. */
export function useHistory(profile: Profile): [State, Update] {
  const [state, setState] = useState(() => readAddress(location.hash, profile));
  const latest = useRef(state);
  const pendingNudge = useRef<number>();

  const cancelNudge = useCallback(() => {
    window.clearTimeout(pendingNudge.current);
    pendingNudge.current = undefined;
  }, []);

  useLayoutEffect(() => {
    const follow = () => {
      cancelNudge();
      latest.current = readAddress(location.hash, profile);
      setState(latest.current);
    };
    window.addEventListener("popstate", follow);
    return () => window.removeEventListener("popstate", follow);
  }, [profile, cancelNudge]);

  const update = useCallback<Update>(
    (change, kind = "step") => {
      const before = writeAddress(latest.current, profile);
      const next = { ...latest.current, ...change };
      const address = writeAddress(next, profile);
      if (address === before) return;
      const amend = (hash: string) => {
        cancelNudge();
        history.replaceState(null, "", hash);
      };
      if (kind === "nudge") {
        cancelNudge();
        pendingNudge.current = window.setTimeout(() => amend(address), NUDGE_DELAY_MS);
      } else {
        if (pendingNudge.current !== undefined) amend(before);
        history.pushState(null, "", address);
      }
      latest.current = next;
      setState(next);
    },
    [profile, cancelNudge],
  );
  return [state, update];
}
