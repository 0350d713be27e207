// The columns of source lines and of instructions.

import type { Cost, Instruction, SourceLine } from "../query/annotation";
import { useSession } from "../state/session";
import { AMOUNT_WIDTH } from "../ui/columns";
import { baseName, formatShare, shareOf } from "../ui/format";
import type { Column } from "../ui/Table";

function Heat({ value, hottest }: { value: number; hottest: number }) {
  const { amount } = useSession();
  return (
    <span
      class="heat"
      data-value={value}
      style={{ "--heat": formatShare(shareOf(value, hottest)) }}
    >
      {value === 0 ? "" : amount(value)}
    </span>
  );
}

export function hottestOf<Row extends Cost>(rows: Row[]): Row | undefined {
  return rows.reduce<Row | undefined>((a, b) => (b.total > (a?.total ?? 0) ? b : a), undefined);
}

function heatColumns<Row extends Cost>(rows: Row[]): Column<Row>[] {
  const hottest = hottestOf(rows)?.total ?? 0;
  const column = (title: string, value: keyof Cost): Column<Row> => ({
    title,
    width: AMOUNT_WIDTH,
    numeric: true,
    cell: (row) => <Heat value={row[value]} hottest={hottest} />,
  });
  return [column("Total", "total"), column("Self", "self")];
}

export function sourceColumns(lines: SourceLine[]): Column<SourceLine>[] {
  return [
    ...heatColumns(lines),
    {
      title: "Line",
      width: 56,
      numeric: true,
      cell: ({ line }) => <span class="faint">{line || ""}</span>,
    },
    {
      title: "Source",
      cell: ({ line, text }) =>
        line ? <code title={text}>{text}</code> : <i class="faint">code of no line</i>,
    },
  ];
}

export function instructionColumns(rows: Instruction[]): Column<Instruction>[] {
  const place = ({ path, line }: Instruction["places"][number]) => `${baseName(path)}:${line}`;
  const digits = rows.reduce((most, { address }) => Math.max(most, address.length), 7);
  return [
    ...heatColumns(rows),
    {
      title: "Address",
      width: 8 * digits + 16,
      numeric: true,
      cell: (row) => <code class="faint">{row.address}</code>,
    },
    {
      title: "Instruction",
      cell: ({ text, target, body }) => (
        <code title={`${text} ${target}\nin ${body.name}`}>
          {text} {target && <b>{target}</b>}
        </code>
      ),
    },
    {
      title: "Line",
      width: "19%",
      cell: ({ places }) => (
        <span class="faint" title={places.map(place).join("\ninlined at ")}>
          {places.length > 0 && place(places[0])}
        </span>
      ),
    },
  ];
}
