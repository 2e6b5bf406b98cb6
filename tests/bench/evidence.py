"""The figures of docs/council-evidence.md: `python -m tests.bench.evidence`."""

from tests.support import evidence_sets
from tests.support.outside import data_set


def show(what, count, total):
    print(f"  {what:32} {count:4} of {total:4} ({count / total:.1%})")


def main():
    for language in ("en", "fr"):
        articles = data_set(f"questions-{language}.jsonl")
        for name, part in evidence_sets.parts(articles).items():
            print(f"questions, {language}, {name}")
            published = evidence_sets.swap_verdicts(part)
            show("true sentences passed", sum(published["true"]), len(published["true"]))
            for kind in ("figure", "name", "off topic"):
                show(f"{kind}: stopped", published[kind].count(False), len(published[kind]))
            show("passages missed", *evidence_sets.passage_misses(articles, asked=part))
    for name, part in evidence_sets.parts(data_set("claims.jsonl")).items():
        print(f"claims, {name}")
        supported, others = evidence_sets.claim_verdicts(part)
        show("supported claims kept", sum(supported), len(supported))
        show("other claims stopped", others.count(False), len(others))


if __name__ == "__main__":
    main()
