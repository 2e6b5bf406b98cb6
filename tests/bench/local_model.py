"""Twenty questions through a real model: `python -m tests.bench.local_model MODEL.gguf`.

llama.cpp serves the model on one thread; `--url` names a running server instead. A fake search
engine on loopback gives one page for each question.

Ten pages hold the answer. Five are the right article without the paragraphs that hold it, and
five are another article. An answer is right when it contains the set's own answer.
"""

import argparse
import json
import tempfile
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from random import Random

from tests.support import evidence_sets, llama
from tests.support.live import mediabot
from tests.support.outside import data_set
from tests.support.vendors import Vendors, page

PAGES = ["whole", "without the answer", "whole", "another article"] * 5
ANSWER_MAX_WORDS = 3
STEP_SECONDS = 600


def cases(articles):
    random = Random(1)
    for kind in PAGES:
        article, other = random.sample(articles, 2)
        short = [q for q in article["questions"] if len(q["answer"].split()) <= ANSWER_MAX_WORDS]
        case = random.choice(short)
        shown = other if kind == "another article" else article
        texts = [t for t in shown["paragraphs"] if kind == "whole" or case["answer"] not in t]
        yield kind, case, page("https://wiki.example/page", "\n".join(texts), shown["title"])


def outcome(result, expected):
    if result.get("basis") not in {"supported", "partial"}:
        return "withheld" if "basis" in result else "failed"
    return "right" if expected.casefold() in result["answer"].casefold() else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    server = parser.add_mutually_exclusive_group(required=True)
    server.add_argument("model", type=Path, nargs="?")
    server.add_argument("--url")
    parser.add_argument("--part", choices=["tuning", "held out"], default="held out")
    options = parser.parse_args()
    articles, totals = evidence_sets.parts(data_set("questions-en.jsonl"))[options.part], Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        nullcontext(options.url) if options.url else llama.serve(options.model) as url,
        Vendors().serve() as vendors,
    ):
        local = f"BASE_URL={url}\nAPI_KEY={llama.KEY}"
        settings = vendors.settings("tavily", local=local, meta_ai=f"TIMEOUT={STEP_SECONDS}")
        Path(folder, "mediabot.conf").write_text(settings)
        for kind, case, found in cases(articles):
            vendors.pages = [found]
            done = mediabot("ask", case["question"], "--json", cwd=folder, timeout=3 * STEP_SECONDS)
            result = json.loads(done.stdout)
            verdict = outcome(result, case["answer"])
            totals[kind, verdict] += 1
            calls = [
                f"{step['step']} {step['input_tokens']}+{step['output_tokens']} {step['ms']} ms"
                for step in result["steps"]
                if step.get("provider") == "local"
            ]
            print(f"{kind}: {verdict}: {case['question']} ({case['answer']})")
            print(f"  {result.get('answer') or result['error']}\n  {calls}", flush=True)
    for (kind, verdict), count in sorted(totals.items()):
        print(f"{kind:20} {verdict:10} {count}")


if __name__ == "__main__":
    main()
