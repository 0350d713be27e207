import { useMemo, useState } from "preact/hooks";
import { pathTo, type Tree, type TreeNode } from "../query/tree";
import { anchorOf, useSelectedNode, useSession } from "../state/session";
import { amountColumn, changeColumns, costColumns, unsortable } from "../ui/columns";
import { DirectionSwitch, FunctionName } from "../ui/parts";
import { type Column, Table } from "../ui/Table";

// Top-down, a node with this share of the whole is open from the start.
const OPEN_SHARE = 0.1;
const INDENT = 12;
// Deeper rows start again at the left, behind their depth.
const MOST_INDENTS = 20;

function openRows(tree: Tree, isOpen: (node: TreeNode) => boolean): TreeNode[] {
  const rows: TreeNode[] = [];
  const pending = tree.root.children.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    rows.push(node);
    if (isOpen(node)) for (const child of node.children.toReversed()) pending.push(child);
  }
  return rows;
}

function Branch(props: { node: TreeNode; open: boolean; toggle: () => void }) {
  const { node, open, toggle } = props;
  const level = node.depth - 1;
  const onClick = (event: MouseEvent) => {
    event.stopPropagation();
    toggle();
  };
  return (
    <span class="branch" style={{ paddingLeft: (level % MOST_INDENTS) * INDENT }}>
      {level >= MOST_INDENTS && <span class="faint">{node.depth}</span>}
      <button
        type="button"
        class="twisty"
        tabIndex={-1}
        disabled={node.children.length === 0}
        aria-label={open ? "Close" : "Open"}
        aria-expanded={open}
        onClick={onClick}
        onDblClick={(event) => event.stopPropagation()}
      />
      <FunctionName fn={node.fn} inlined={node.inlined} />
    </span>
  );
}

function figureColumns(isComparison: boolean, bottomUp: boolean): Column<TreeNode>[] {
  const total = (node: TreeNode) => node.total;
  if (isComparison) return changeColumns((node) => node.before, total);
  if (bottomUp) return costColumns("Self", total);
  return [...costColumns("Total", total), amountColumn("Self", (node) => node.self)];
}

export function CallTreeView() {
  const { tree, update, comparison, matches } = useSession();
  const [selected, selectNode] = useSelectedNode();
  // By the reader. Each tree has nodes of its own, so a new one starts afresh.
  const [toggled] = useState(() => new WeakMap<TreeNode, boolean>());
  const [, redraw] = useState({});

  const ancestors = new Set(selected?.parent ? pathTo(selected.parent) : []);
  for (const node of ancestors) toggled.set(node, true);
  const isOpen = (node: TreeNode) =>
    toggled.get(node) ?? (!tree.bottomUp && node.size >= OPEN_SHARE * tree.root.size);
  const setOpen = (node: TreeNode, open: boolean) => {
    if (!open && ancestors.has(node)) selectNode(node);
    toggled.set(node, open);
    redraw({});
  };

  const onKey = (key: string, node: TreeNode) => {
    const [child] = node.children;
    if (key === "ArrowRight" && child) {
      if (isOpen(node)) selectNode(child, "nudge");
      else setOpen(node, true);
    } else if (key === "ArrowLeft") {
      if (child && isOpen(node)) setOpen(node, false);
      else if (node.parent?.parent) selectNode(node.parent, "nudge");
    }
    return key === "ArrowRight" || key === "ArrowLeft";
  };

  const figures = useMemo(
    () => figureColumns(comparison !== null, tree.bottomUp),
    [comparison, tree],
  );
  const columns = unsortable<TreeNode>([
    ...figures,
    {
      title: "Function",
      cell: (node) => (
        <Branch node={node} open={isOpen(node)} toggle={() => setOpen(node, !isOpen(node))} />
      ),
    },
  ]);
  return (
    <>
      <div class="toolbar">
        <DirectionSwitch />
        <span class="faint">
          {tree.bottomUp && "Self values, and below them their callers. "}
          Double-click a row to see it in the flame graph.
        </span>
      </div>
      <Table
        label="Call tree"
        columns={columns}
        rows={openRows(tree, isOpen)}
        selected={selected}
        classOf={(node) => (matches?.[node.fn] ? "found" : "")}
        onSelect={selectNode}
        onOpen={(node) => update({ view: "flame", zoom: anchorOf(node) })}
        onKey={onKey}
      />
    </>
  );
}
