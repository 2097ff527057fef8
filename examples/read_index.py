#!/usr/bin/env python3
"""Lists the members of a tag or of a category value, with no help from ewah.

    read_index.py INDEX TAG
    read_index.py INDEX ATTRIBUTE VALUE
    read_index.py INDEX ATTRIBUTE VALUE --spellings    adds how each member spelled the value
    read_index.py INDEX COLUMN VALUE --events          lists events: the profile, and the time's key

It follows docs/file-format.md, and needs only the standard library.
"""

import struct
import sys
import unicodedata
import zlib
from bisect import bisect_left
from collections import namedtuple
from operator import length_hint

BLOCK = TILE = 65536
PROFILES, IDS, CATALOGUE = (1, 1), (2, 1), (3, 1)
EVENT_ROWS, EVENT_IDS, EVENT_CATALOGUE, LOG = (5, 1), (6, 1), (7, 1), (9, 1)
FLAG, CATEGORY, EXACT = 0, 6, 7
TAGS, BY_ROW = 2, 3
GROUP, ESCAPE = 256, 255

Column = namedtuple("Column", "kind shape sets record")


def require(holds, problem):
    if not holds:
        raise ValueError(problem)


def integers(data, width):
    return [int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)]


def spans(ends):
    return zip([0] + ends, ends)


def fold(text):
    text = unicodedata.normalize("NFD", text.strip())
    for case in str.lower, str.upper, str.lower:
        text = "".join(map(case, text))
    return unicodedata.normalize("NFC", text)


class Record:
    """Gives its items in order."""

    def __init__(self, data):
        (count,) = integers(data[-8:], 8)
        self.data, self.fields = data, iter(integers(data[-8 - 8 * count : -8], 8))

    def number(self):
        return next(self.fields)

    def has_more(self):
        return length_hint(self.fields) > 0

    def part(self):
        offset, length = self.number(), self.number()
        return self.data[offset : offset + length]

    def packed(self):
        base, width = self.number(), self.number()
        return [base + stored for stored in integers(self.part(), width)]

    def strings(self):
        ends, data = self.packed(), self.part()
        return [str(data[start:end], "utf-8") for start, end in spans(ends)]

    def sets(self):
        """Each set's encoding and bytes."""
        data, encodings, _lens, ends = self.part(), self.packed(), self.packed(), self.packed()
        return [
            (encoding, data[start + -start % (8 if encoding == 2 else 4) : end])
            for encoding, (start, end) in zip(encodings, spans(ends))
        ]


def rows(encoding, data):
    if encoding == 0:
        yield from integers(data, 4)
    elif encoding == 1:
        table_end = 4 + 4 * integers(data[:4], 4)[0]
        offsets = integers(data[table_end:], 2)
        for tile, (start, end) in enumerate(spans(integers(data[4:table_end], 4))):
            yield from (TILE * tile + offset for offset in offsets[start:end])
    else:
        require(encoding == 2, "a set is in a newer encoding")
        words, row = iter(integers(data, 8)), 0
        for marker in words:
            run = 64 * (marker >> 1 & 0xFFFFFFFF)
            if marker & 1:
                yield from range(row, row + run)
            row += run
            for _, literal in zip(range(marker >> 33), words):
                yield from (row + bit for bit in range(64) if literal >> bit & 1)
                row += 64


def read_sections(file):
    require(len(file) >= 32 and file[:8] == b"\x89EWAH\r\n\x1a", "not a file of ewah's")
    version, kind, count, covered = struct.unpack_from("<IHHQ", file, 8)
    require(kind == 1 and version in (1, 2), "not an index in format version 1 or 2")
    require(len(file) == covered + 4 * -(-covered // BLOCK), "the file has the wrong length")
    checksums = [zlib.crc32(file[:covered][at : at + BLOCK]) for at in range(0, covered, BLOCK)]
    require(checksums == integers(file[covered:], 4), "the file is damaged")
    sections, table = {}, file[32 : 32 + 24 * count]
    for role, encoding, flags, offset, length in struct.iter_unpack("<HHIQQ", table):
        is_known = (role, encoding) in (PROFILES, IDS, CATALOGUE, EVENT_ROWS, EVENT_IDS, EVENT_CATALOGUE, LOG)
        require(is_known or not flags & 1, "a section is from a newer release")
        sections.setdefault((role, encoding), file[offset : offset + length])
    return sections


def read_ids(record):
    """The function from a row to its id."""
    form = record.number()
    require(form <= 3, "the ids are in a newer form")
    if form == 0:
        known_id, known_row = record.number(), record.number()
        return lambda row: known_id + row - known_row
    return (record.strings() if form == 3 else record.packed()).__getitem__


def read_columns(catalogue):
    """The columns by folded name."""
    data, ends, names = catalogue.part(), catalogue.packed(), catalogue.strings()
    records = (Record(data[start:end]) for start, end in spans(ends))
    return {fold(name): Column(r.number(), r.number(), r.sets(), r) for name, r in zip(names, records)}


def texts_by_row(record):
    _distinct, padded, lengths, codes = record.number(), record.part(), record.part(), record.part()
    symbols = [padded[8 * code :][:length] for code, length in enumerate(lengths)]
    group_ends, row_ends = record.packed(), record.packed()
    for group, (first, _) in enumerate(spans(group_ends)):
        for start, end in spans(row_ends[GROUP * group : GROUP * (group + 1)]):
            rest = iter(codes[first + start : first + end])
            parts = (bytes([next(rest)]) if code == ESCAPE else symbols[code] for code in rest)
            yield str(b"".join(parts), "utf-8")


def rows_of_value(column, text):
    """Each row with its spelling, or None if the column lacks the value."""
    key_of = str if column.kind == EXACT else fold
    record, key = column.record, key_of(text)
    if column.shape == BY_ROW:
        texts = enumerate(texts_by_row(record))
        return {row: found for row, found in texts if found and key_of(found) == key} or None
    require(column.shape <= TAGS, "a column is in a newer shape")
    keys, usual = record.strings(), record.strings()
    if key not in keys:
        return None
    position = keys.index(key)
    found = dict.fromkeys(rows(*column.sets[position + 1]), usual[position] or key)
    if record.has_more():
        _has_offsets, _is_declared = record.number(), record.number()
    if record.has_more():
        for owner, spelling, stored in zip(record.packed(), record.strings(), record.sets()):
            if owner == position:
                found.update(dict.fromkeys(rows(*stored), spelling))
    return found


def rows_of_tag(columns, name):
    flag = columns.get(fold(name))
    if flag and flag.kind == FLAG:
        _scale, base = flag.record.number(), flag.record.number()
        # If the smallest key is true, all are. Otherwise the one slice, if any, has the true ones.
        return {row for stored in flag.sets[1 - base : 2 - base] for row in rows(*stored)}
    found = [rows_of_value(column, name) for column in columns.values() if column.shape == TAGS]
    require(any(members is not None for members in found), f"no tag is named {name!r}")
    return set().union(*filter(None, found))


def keys_by_row(column: Column) -> dict[int, int]:
    _scale, base, step = (column.record.number() for _ in range(3))
    keys = dict.fromkeys(rows(*column.sets[0]), base - (base >> 63 << 64))
    for bit, stored in enumerate(column.sets[1:]):
        for row in rows(*stored):
            keys[row] += step << bit
    return keys


def events(sections: dict[tuple[int, int], memoryview], name: str, value: str) -> list[str]:
    require(LOG in sections, "the index has no events")
    log, columns = Record(sections[LOG]), read_columns(Record(sections[EVENT_CATALOGUE]))
    time_name, _event_id_name = str(log.part(), "utf-8"), log.part()
    owners, last_events = (list(rows(*stored)) for stored in log.sets())
    column = columns.get(fold(name))
    require(column and column.kind in (CATEGORY, EXACT), f"no category is named {name!r}")
    found = sorted(rows_of_value(column, value) or ())
    id_of, times = read_ids(Record(sections[IDS])), keys_by_row(columns[fold(time_name)])
    return [f"{id_of(owners[bisect_left(last_events, row)])}\t{times[row]}" for row in found]


def members(path, name, value=None, option=None):
    with open(path, "rb") as file:
        sections = read_sections(memoryview(file.read()))
    if option == "--events":
        return events(sections, name, value)
    columns = read_columns(Record(sections[CATALOGUE]))
    if value is None:
        found = rows_of_tag(columns, name)
    else:
        column = columns.get(fold(name))
        require(column and column.kind in (CATEGORY, EXACT), f"no category is named {name!r}")
        found = rows_of_value(column, value) or ()
    id_of = read_ids(Record(sections[IDS]))
    return [f"{id_of(row)}\t{found[row]}" if option else id_of(row) for row in sorted(found)]


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) and sys.argv[4:] not in (["--spellings"], ["--events"]):
        sys.exit(__doc__)
    try:
        for member in members(*sys.argv[1:]):
            print(member)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {sys.argv[1]}: {error}")
