"""One small, model-written corpus, saved in each format that we read."""

import csv
import io
from typing import NamedTuple

from tests.support.tiny import write_jsonl


class Relation(NamedTuple):
    doc: str
    type: str
    arg1: str
    arg2: str
    # Up to two connectives, each with up to two senses.
    labels: tuple = ()

    @property
    def slots(self):
        """Conn1, its two senses, Conn2 and its two senses."""
        return [cell for label in (*self.labels, (), ())[:2] for cell in (*label, "", "", "")[:3]]


RELATIONS = [
    Relation(
        "wsj_0003",
        "Implicit",
        "The café closed early",
        "Its oven had failed",
        (("because", "Contingency.Cause.Reason"),),
    ),
    Relation(
        "wsj_0201",
        "Implicit",
        '"Sell," the broker said',
        "Nobody, it seems, listened",
        (("but", "Comparison.Contrast"),),
    ),
    Relation(
        "wsj_0201",
        "Explicit",
        "Orders fell",
        "the dollar rose",
        (("when", "Temporal.Synchrony", "Contingency.Condition.General"),),
    ),
    Relation(
        "wsj_0201",
        "Implicit",
        "The mill shut in May",
        "The town lost 90 jobs",
        (("so", "Contingency.Cause.Result"), ("then", "Temporal.Asynchronous.Precedence")),
    ),
    Relation("wsj_0201", "EntRel", "The firm makes rope", "It is based on the coast"),
    Relation("wsj_0202", "AltLex", "Rates were cut", "That led to a rally", (("", "Contingency.Cause.Result"),)),
    Relation("wsj_0202", "NoRel", "Trading was thin", "Copper closed higher"),
    Relation(
        "wsj_2100", "Implicit", "Costs are up", "Fuel alone has doubled", (("for example", "Expansion.Instantiation"),)
    ),
    Relation("wsj_2300", "Implicit", "He kept the shares", "He bought more", (("and", "Expansion.Conjunction"),)),
]


def _write(path, text, encoding="latin-1"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))


def _documents(relations):
    documents = {}
    for row in relations:
        documents.setdefault(row.doc, []).append(row)
    return documents


def _columns(row):
    conn1, sense1, sense2, conn2, sense3, sense4 = row.slots
    head, conn1 = (conn1, "") if row.type == "Explicit" else ("", conn1)
    return [row.type, row.doc[4:6], row.doc[6:], head, conn1, conn2, sense1, sense2, sense3, sense4, row.arg1, row.arg2]


def write_pipe(root, relations=RELATIONS):
    for doc, rows in _documents(relations).items():
        lines = []
        for row in rows:
            fields = dict(zip((0, 1, 2, 8, 9, 10, 11, 12, 13, 14, 24, 34), _columns(row), strict=True))
            lines.append("|".join(fields.get(index, "x") for index in range(48)) + "\n")
        _write(root / doc[4:6] / f"{doc}.pipe", "".join(lines))


def _write_table(path, header, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header.split(), *rows])
    _write(path, text.getvalue())


def write_csv(root, relations=RELATIONS):
    header = "Relation Section FileNumber ConnHead Conn1 Conn2 ConnHeadSemClass1 ConnHeadSemClass2 Conn2SemClass1"
    rows = [[cells[0], int(cells[1]), int(cells[2]), *cells[3:]] for cells in map(_columns, relations)]
    _write_table(root / "pdtb2.csv", f"{header} Conn2SemClass2 Arg1_RawText Arg2_RawText", rows, ",")


def write_tsv(root, relations=RELATIONS):
    header = "index Relation Section FileNumber label Connective_SpanList Arg1_RawText Arg2_RawText Conn1 subtype_label"
    rows = [
        [index, row.type, row.doc[4:6], row.doc[6:], row.slots[1].split(".")[0], "", row.arg1, row.arg2, *row.slots[:2]]
        for index, row in enumerate(relations)
    ]
    _write_table(root / "all.tsv", header, rows, "\t")


def write_blocks(root, relations=RELATIONS):
    def text(words):
        return ["12..40;44..50", "0,1;2", "#### Text ####", words.replace(" ", "\n", 1), "#" * 14]

    features = ["#### Features ####", "Ot, Comm, Null, Null", *text("an analyst, Expansion.List")]
    for doc, rows in _documents(relations).items():
        lines = []
        for row in rows:
            lines += [
                "_" * 56,
                f"____{row.type}____",
                *(text("it") if row.type in ("Explicit", "AltLex") else ["41", "3"]),
            ]
            lines += features * bool(row.labels) + [", ".join(filter(None, label)) for label in row.labels]
            lines += ["____Sup1____", *text("not an argument"), "____Arg1____", *text(row.arg1), *features]
            lines += ["____Arg2____", *text(row.arg2), "____Sup2____", *text("nor is this"), "_" * 56]
        _write(root / doc[4:6] / f"{doc}.pdtb", "\n".join(lines) + "\n")


def write_standoff(root, relations=RELATIONS, encoding="latin-1", opening=".START \r\n\r\n", width=34):
    for doc, rows in _documents(relations).items():
        raw, lines = opening, []
        for row in rows:
            fields = dict(zip(range(7, 13), row.slots, strict=True)) | {0: row.type}
            if row.type == "Explicit":
                fields |= {1: f"{len(raw)}..{len(raw) + len(fields[7])}", 7: ""}
                raw += f"{row.slots[0]} "
            for index, argument in ((14, row.arg1), (20, row.arg2)):
                spans = []
                for piece in argument.split(" ", 1):  # Each argument has a gap after its first word.
                    spans.append(f"{len(raw)}..{len(raw) + len(piece)}")
                    raw += f"{piece} ___\r\n"
                fields[index] = ";".join(spans)
            lines.append("|".join(fields.get(index, "") for index in range(width)) + "\n")
        _write(root / "gold/00" / doc, "".join(lines), encoding)
        _write(root / "raw/00" / doc, raw, encoding)


def write_gum(root):
    names = {
        "wsj_0003": "GUM_bio_a",
        "wsj_0201": "GUM_news_b",
        "wsj_0202": "GUM_news_b",
        "wsj_2100": "GUM_news_c",
        "wsj_2300": "GENTLE_legal_d",
    }
    masked = Relation("GUM_reddit_e", "Implicit", "___ __", "_ ____", (("so", "Contingency.Cause.Result"),))
    write_standoff(root / "rst/gdtb/pdtb", [*(row._replace(doc=names[row.doc]) for row in RELATIONS), masked], "utf-8")
    splits = {
        "dev": ["GUM_bio_a"],
        "test": ["GUM_news_c"],
        "test2": ["GENTLE_legal_d"],
        "train": ["GUM_news_b", masked.doc],
    }
    sections = (f"## {split}\n\n" + "".join(f"  * {doc}\n" for doc in docs) for split, docs in splits.items())
    _write(root / "splits.md", "# Splits\n\nSome words.\n\n" + "\n".join(sections))


def write_conll(path, relations=RELATIONS, with_senses=True):
    def span(text, index, has_tokens=True):
        return {
            "RawText": text,
            "CharacterSpanList": [[0, 1]] * has_tokens,
            "TokenList": [[0, 1, index, 0, 9]] * has_tokens,
        }

    rows = [
        {
            "DocID": row.doc,
            "ID": 100 + index,
            "Type": row.type if with_senses else "",
            "Sense": ([sense for label in row.labels for sense in label[1:]] or [row.type]) if with_senses else [],
            "Arg1": span(row.arg1, 3 * index),
            "Arg2": span(row.arg2, 3 * index + 2),
            "Connective": span(row.slots[0], 3 * index + 1, row.type == "Explicit"),
        }
        for index, row in enumerate(relations)
        if row.type != "NoRel"
    ]
    return write_jsonl(path, rows)


def rels_lines(relations=RELATIONS, width=15):
    raw, kind = ["u1_raw", "u2_raw"] * (width == 15), ["rel_type"] * (width > 12)
    names = ["doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", *raw, "s1_toks", "s2_toks", "unit1_sent"]
    names += ["unit2_sent", "dir", *kind, "orig_label", "label"]
    lines = ["\t".join(names)]
    for row in relations:
        senses = ";".join(sense.lower() for label in row.labels for sense in label[1:]) or row.type.lower()
        cells = {"doc": row.doc, "unit1_txt": row.arg1.replace(" ", " <*> ", 1), "unit2_txt": row.arg2, "dir": "1>2"}
        cells |= {"rel_type": row.type.lower(), "orig_label": senses}
        lines.append("\t".join(cells.get(name, '"x') for name in names))
    return lines


def write_rels(root, relations=RELATIONS):
    _write(root / "eng.pdtb.own_train.rels", "\n".join(rels_lines(relations)), "utf-8")
