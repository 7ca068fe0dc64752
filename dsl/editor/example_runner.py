"""Run examples in a process of their own.

An example may take ten seconds, much of it inside FLINT. A thread could not be stopped when the
text changes, and would hold up hover and completion meanwhile.
"""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO

from ..api.examples import failures
from ..checker.loader import Loader
from ..diagnostics import Diagnostic, Source, Span
from ..limits import DEFAULT_LIMITS

_MOST_FAILURES = 100


async def run_examples(
    path: Path, texts: Mapping[Path, str], sources: Sequence[Source], report: Callable[[Diagnostic], None]
) -> bool:
    """Report each failure in a file and those it uses, as it is found. False if the run broke off."""
    by_path = {source.path: source for source in sources}
    job = json.dumps([str(path), {str(key): text for key, text in texts.items()}]).encode()
    # Not asyncio's own subprocess, which never finishes if the loop ends while it is starting.
    # -P keeps Python files in the user's folder from being imported.
    process = Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE)
    assert process.stdin and process.stdout
    try:
        await asyncio.to_thread(_hand_over, process.stdin, job)
        while line := await asyncio.to_thread(process.stdout.readline):
            if failure := json.loads(line):
                file, start, end, message, help = failure
                report(Diagnostic(message, Span(by_path[file], start, end), help))
        return await asyncio.to_thread(process.wait) == 0
    finally:
        # This also frees a thread that is still waiting on either pipe.
        process.kill()
        process.wait()
        process.stdout.close()


def _hand_over(pipe: IO[bytes], job: bytes) -> None:
    with suppress(BrokenPipeError), pipe:
        pipe.write(job)


def _main() -> None:
    path, texts = json.load(sys.stdin)
    loader = Loader(DEFAULT_LIMITS, {Path(key): text for key, text in texts.items()})
    first = loader.target(Path(path))
    rulesets = [one for one in first.rulesets if not one.source.shipped] if first else []
    failed = 0
    for problems in (result for ruleset in rulesets for result in failures(ruleset, DEFAULT_LIMITS)):
        for problem in problems:
            assert problem.span, "a failure is reported at its example"
            span = problem.span
            print(json.dumps([span.source.path, span.start, span.end, problem.message, problem.help]))
        # A line after every example ends this process once the server is gone.
        print("null", flush=True)
        if (failed := failed + len(problems)) >= _MOST_FAILURES:
            return


if __name__ == "__main__":
    with suppress(BrokenPipeError, KeyboardInterrupt):
        _main()
