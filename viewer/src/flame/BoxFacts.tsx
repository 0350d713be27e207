import type { TreeNode } from "../query/tree";
import { useSession } from "../state/session";
import { ChangeFigures, CostFigures, Whereabouts } from "../ui/figures";

/** What the tooltip of the flame graph says. */
export function BoxFacts({ node }: { node: TreeNode | null }) {
  const { profile, comparison, tree } = useSession();
  if (!node) return <p>Functions too narrow to draw. Zoom in on the box above to see them.</p>;
  return (
    <>
      <p class="name">{node.parent ? profile.functions[node.fn].name : "all"}</p>
      {node.parent && <Whereabouts fn={node.fn} inlined={node.inlined} />}
      {comparison ? (
        <ChangeFigures before={node.before} after={node.total} />
      ) : (
        <CostFigures total={node.total} self={tree.bottomUp ? undefined : node.self} />
      )}
    </>
  );
}
