"""The passage and claim figures of docs/council-evidence.md: `python -m tests.bench.evidence`."""

from tests.support import evidence_sets
from tests.support.outside import data_set


def main():
    for language in ("en", "fr"):
        misses, trials = evidence_sets.passage_misses(data_set(f"questions-{language}.jsonl"))
        print(f"passages, {language}: {misses} misses in {trials} ({misses / trials:.1%})")
    supported, others = evidence_sets.claim_verdicts(data_set("claims.jsonl"))
    for what, count, total in (
        ("supported claims kept", sum(supported), len(supported)),
        ("other claims stopped", others.count(False), len(others)),
    ):
        print(f"{what}: {count} of {total} ({count / total:.1%})")


if __name__ == "__main__":
    main()
