// Trees as arrays. Stacks may be many thousands of frames deep, so nothing here recurses.

export const NONE = -1;

/** A parent has a lower index than its children. */
export interface Forest {
  size: number;
  parent: Int32Array;
  firstRoot: number;
  firstChild: Int32Array;
  nextSibling: Int32Array;
}

export function forestOf(parent: Int32Array): Forest {
  const size = parent.length;
  const firstChild = new Int32Array(size).fill(NONE);
  const nextSibling = new Int32Array(size);
  let firstRoot = NONE;
  for (let node = size - 1; node >= 0; node--) {
    if (parent[node] === NONE) {
      nextSibling[node] = firstRoot;
      firstRoot = node;
    } else {
      nextSibling[node] = firstChild[parent[node]];
      firstChild[parent[node]] = node;
    }
  }
  return { size, parent, firstRoot, firstChild, nextSibling };
}

/** Each node's place in a depth-first walk, and the count of it and its descendants. */
export function depthFirstPlaces(parent: Int32Array) {
  const count = new Int32Array(parent.length).fill(1);
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] !== NONE) count[parent[node]] += count[node];
  }
  const place = new Int32Array(parent.length);
  // For the next child of each node, after that for the next root.
  const nextPlace = new Int32Array(1 + parent.length);
  for (let node = 0; node < parent.length; node++) {
    place[node] = nextPlace[1 + parent[node]];
    nextPlace[1 + parent[node]] += count[node];
    nextPlace[1 + node] = place[node] + 1;
  }
  return { place, count };
}

export function walk(forest: Forest, enter: (node: number) => void, leave: (node: number) => void) {
  const { parent, firstChild, nextSibling } = forest;
  let node = forest.firstRoot;
  while (node !== NONE) {
    enter(node);
    if (firstChild[node] !== NONE) {
      node = firstChild[node];
      continue;
    }
    for (; node !== NONE; node = parent[node]) {
      leave(node);
      if (nextSibling[node] !== NONE) break;
    }
    if (node !== NONE) node = nextSibling[node];
  }
}

/** Each node's own value plus those of all its descendants. */
export function totalsOf({ size, parent }: Forest, self: Float64Array): Float64Array {
  const total = self.slice();
  for (let node = size - 1; node >= 0; node--) {
    if (parent[node] !== NONE) total[parent[node]] += total[node];
  }
  return total;
}
