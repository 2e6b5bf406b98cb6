"""Reads question files. A line that is no question is left out, and reported with its number."""

import os
import re
from collections import defaultdict

from mediabot.plugin import Text, fold_accents, plain

from .question import DIFFICULTIES, Question

TOTAL_MAX_BYTES = 16 << 20  # For all files together. A file that would exceed it is skipped.
QUESTION_MAX_BYTES = 600
ANSWER_MAX_BYTES = 100
CATEGORY_MAX_BYTES = 60
FAULTS_MAX = 100  # Later ones are not listed.

_SEPARATOR = re.compile(r"(?<!\\)\*")


def key_of(category: str) -> str:
    return " ".join(fold_accents(category).replace("_", " ").split())


class Collection:
    """All the questions of a file, or of a folder's `.txt` files."""

    def __init__(self, path: str) -> None:
        # Keyed by (category key, difficulty). In either place, "" means any.
        self.pools: dict[tuple[str, str], list[Question]] = defaultdict(list)
        self.categories: dict[str, str] = {}  # Each category's name, by its key.
        self.faults: list[Text] = []
        self._bytes_left = TOTAL_MAX_BYTES
        try:
            names = sorted(os.listdir(path))
        except OSError:
            self._read(path)
        else:
            for name in names:
                if name.lower().endswith(".txt") and not name.startswith("."):
                    self._read(os.path.join(path, name))

    def _read(self, path: str) -> None:
        name = os.path.basename(path)
        try:
            if (size := os.path.getsize(path)) > self._bytes_left:
                limit = TOTAL_MAX_BYTES >> 20
                self._note(name, Text("the files may hold {limit} MiB in all", limit=limit))
                return
            with open(path, encoding="utf-8-sig") as file:
                lines = file.read(size).split("\n")
        except OSError as error:
            self._note(name, error.strerror or "")
        except UnicodeError:
            self._note(name, Text("save this file as UTF-8"))
        else:
            self._bytes_left -= size
            self._parse(name, lines)

    def _parse(self, name: str, lines: list[str]) -> None:
        category, difficulty = os.path.splitext(name)[0], ""
        for number, line in enumerate(map(plain, lines), 1):
            text, *answers = (part.strip().replace("\\*", "*") for part in _SEPARATOR.split(line))
            if not line or line.startswith("#"):
                continue
            place, is_heading = f"{name}:{number}", not answers and line[0] + line[-1] == "[]"
            answers = list(filter(None, answers))
            if is_heading and len(line.encode()) <= CATEGORY_MAX_BYTES:
                named, difficulty = split_topic(line[1:-1])
                category = named or category
            elif not text or not answers:
                self._note(place, Text("expected a question, a * and an answer"))
            elif len(text.encode()) > QUESTION_MAX_BYTES or any(
                len(answer.encode()) > ANSWER_MAX_BYTES for answer in answers
            ):
                self._note(place, Text("the question or an answer is too long"))
            else:
                self._add(Question(text, tuple(answers), category, difficulty))

    def _add(self, question: Question) -> None:
        key = key_of(question.category)
        self.categories.setdefault(key, question.category)
        for category in {key, ""}:
            for difficulty in {question.difficulty, ""}:
                self.pools[category, difficulty].append(question)

    def _note(self, place: str, cause: Text | str) -> None:
        if len(self.faults) < FAULTS_MAX:
            self.faults.append(Text("{place}: {cause}", context="trivia", place=place, cause=cause))


def split_topic(text: str) -> tuple[str, str]:
    """Return the category and the difficulty in words such as `world history hard`."""
    words = text.replace(",", " ").split()
    for end in (-1, 0):
        if words and words[end].lower() in DIFFICULTIES:
            difficulty = words.pop(end).lower()
            return " ".join(words), difficulty
    return " ".join(words), ""
