import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Profile } from "./data/profile";
import { Filters } from "./frame/Filters";
import { Header } from "./frame/Header";
import { SidePanel } from "./frame/SidePanel";
import { useShortcuts } from "./frame/shortcuts";
import { SessionContext, useNewSession, useSession } from "./state/session";
import { Timeline } from "./timeline/Timeline";
import { widthFor } from "./ui/columns";
import { withSign } from "./ui/format";
import { Message } from "./ui/parts";
import { type View, viewsOf } from "./views/views";

function NothingToShow() {
  const { state } = useSession();
  const filtered = state.range || state.threads || state.resource !== undefined;
  return (
    <Message title={`No ${state.metric.name} here`}>
      <p>
        {filtered
          ? "The filters above leave no sample. Remove one to see more."
          : "The profile has no sample of this metric. The overview tells more."}
      </p>
    </Message>
  );
}

function Content({ view }: { view: View }) {
  const { tree, amount } = useSession();
  const amountWidth = widthFor(withSign(tree.root.size, amount));
  const isEmpty = view.ofFunctions && tree.root.size === 0;
  return (
    <main style={{ "--amount-width": `${amountWidth}px` }}>
      <div class="view" role="tabpanel" aria-label={view.title}>
        {isEmpty ? <NothingToShow /> : <view.Component key={view.name} />}
      </div>
      {view.ofFunctions && !isEmpty && <SidePanel />}
    </main>
  );
}

export function App({ profile }: { profile: Profile }) {
  const session = useNewSession(profile);
  const views = useMemo(() => viewsOf(profile), [profile]);
  const current = views.find(({ name }) => name === session.state.view) ?? views[0];
  useShortcuts(session, views);

  const { dark } = session.palette;
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  }, [dark]);

  return (
    <SessionContext.Provider value={session}>
      <Header />
      {profile.time && <Timeline time={profile.time} />}
      <nav>
        <div role="tablist">
          {views.map((view) => (
            <button
              type="button"
              role="tab"
              key={view.name}
              aria-selected={view === current}
              onClick={() => session.update({ view: view.name })}
            >
              {view.title}
            </button>
          ))}
        </div>
        <Filters />
      </nav>
      <Content view={current} />
    </SessionContext.Provider>
  );
}
