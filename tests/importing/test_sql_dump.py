import gzip
import random
import re

import pytest

from mediabot.importing import sql_dump
from mediabot.runtime.errors import Unavailable
from tests.support.perl_dumps import FOOTER, HEADER, table

ROWS = [(1, "it's", None), (2, "", "NULL"), (-3, "),(\\ 🦉\n", ";")]
READ = [("1", "it's", None), ("2", "", "NULL"), ("-3", "),(\\ 🦉\n", ";")]
PLAIN = HEADER + "".join(table("T", ROWS, "#n a b")) + FOOTER
TRIGGER = """DELIMITER ;;
/*!50003 CREATE*/ /*!50003 TRIGGER t AFTER INSERT ON T FOR EACH ROW BEGIN
INSERT INTO `T` VALUES (9,'x','y');
END */;;
DELIMITER ;
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "d").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        with path.open("rb") as file:
            tables = sql_dump.Dump(file, lambda share: None).read()
            return [tuple(row) for _, rows in tables for row in rows or ()]

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        gzip.compress(PLAIN.encode()),
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.rstrip(),
        PLAIN.replace("VALUES\n", "VALUES ").replace("),\n(", "),("),
        PLAIN.replace("),\n(", ");\nINSERT INTO `T` VALUES ("),
        PLAIN.replace("INSERT INTO `T`", "INSERT  IGNORE INTO `T` (`n`, `a`, `b`)"),
        PLAIN.replace("INSERT INTO", "REPLACE INTO"),
        PLAIN.replace("`", '"'),
        PLAIN.replace("`key`", "k").replace("`", ""),
        PLAIN.replace("\\'", "''").replace(",NULL", ", NULL"),
        PLAIN.replace("UNLOCK TABLES;\n", f"UNLOCK TABLES;\n{TRIGGER}"),
    ],
    ids=range(12),
)
def test_every_layout_gives_the_same_rows(read, content):
    assert read(content) == READ


def test_any_text_comes_back_wherever_a_chunk_ends(read, monkeypatch):
    monkeypatch.setattr(sql_dump, "CHUNK_BYTES", 37)
    monkeypatch.setattr(sql_dump, "ITEM_MAX_CHARS", 400)
    chance = random.Random(1)
    parts = [*"'\"\\\0\n\r\x1a\t,();é🦉 n0", "NULL", "-- ", "/*", "''"]
    rows = [tuple("".join(chance.choices(parts, k=n % 9)) for _ in "ab") for n in range(600)]
    assert read(HEADER + "".join(table("T", rows, "a b")) + FOOTER) == rows


def test_a_dump_cut_anywhere_is_refused_at_its_last_line(read):
    for end in range(PLAIN.index("/*!40101 SET NAMES"), PLAIN.rindex(";")):
        with pytest.raises(Unavailable) as refusal:
            read(PLAIN[:end])
        last_line = PLAIN[:end].rstrip().count("\n") + 1
        assert f"d:{last_line}: the dump is cut off" in str(refusal.value), PLAIN[:end]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(2,'',", "(2,", "does not fit the 3 columns of T"),
        ("(2,'',", "(two,'',", "does not fit the 3 columns of T"),
        ("UNLOCK TABLES", "<html>", "not SQL as mariadb-dump writes it"),
        ("INSERT INTO `T`", "INSERT INTO `U`", "U has rows but no CREATE TABLE"),
        ("NAMES utf8mb4", "NAMES latin1", "--default-character-set=utf8mb4"),
        ("it\\'s", "caf\udce9", "not UTF-8"),
    ],
)
def test_damage_is_refused_with_its_line(read, old, new, cause):
    line = PLAIN[: PLAIN.index(old)].count("\n") + 1
    with pytest.raises(Unavailable, match=f"d:{line}: .*{re.escape(cause)}"):
        read(PLAIN.replace(old, new).encode(errors="surrogateescape"))


def test_a_gzipped_dump_that_is_cut_or_damaged_is_refused(read):
    packed = gzip.compress(PLAIN.encode())
    with pytest.raises(Unavailable, match=r"d:\d+: the dump is cut off"):
        read(packed[:-30])
    with pytest.raises(Unavailable, match=r"d:\d+: cannot read on"):
        read(packed[:-8] + bytes(8))


def test_a_row_with_no_end_is_refused_at_the_limit(read):
    with pytest.raises(Unavailable, match="does not fit"):
        read(PLAIN.replace("it\\'s", "\\\\x" * sql_dump.ITEM_MAX_CHARS * 2))
