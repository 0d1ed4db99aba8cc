"""Runs the worlds of a `replay`, here or in several processes, and reports them in the order given."""

import os
import signal
from collections.abc import Iterator

from scatter_studio.cli import console
from scatter_studio.cli.outcome import Failure, Result
from scatter_studio.cli.planning import Job
from scatter_studio.progress import Progress, portion, silent
from scatter_studio.wording import counted


def run(jobs: list[Job], processes: int, as_json: bool) -> int:
    """Returns the exit status: the worst of the worlds'."""
    cores = os.process_cpu_count() or 1
    processes = min(processes or cores, len(jobs), 61)  # The most that Windows can wait for.
    failed = differing = 0
    with console.progress_bar(f"{len(jobs)} worlds" if len(jobs) > 1 else str(jobs[0])) as progress:
        if processes > 1:
            outcomes = _in_processes(jobs, processes, max(1, cores // processes))
        else:
            outcomes = (_make(job, portion(progress, n, len(jobs))) for n, job in enumerate(jobs))
        for n, (job, outcome) in enumerate(zip(jobs, outcomes, strict=True), 1):
            progress(n / len(jobs))
            if len(jobs) > 1:
                console.note(f"[{n}/{len(jobs)}] {job}")
            if isinstance(outcome, Failure):
                failed += 1
                named = outcome.message.startswith(str(job)) or len(jobs) == 1
                console.complain(outcome.message if named else f"{job}: {outcome.message}")
            else:
                differing += outcome.differs
                console.warn(*outcome.warnings)
                (_print_json if as_json else _print_text)(job, outcome)
    if len(jobs) > 1:
        counts = {"done": len(jobs) - failed - differing, "different": differing, "failed": failed}
        console.note(", ".join(f"{n} {word}" for word, n in counts.items() if n) + ".")
    return console.BAD_INPUT if failed else console.DIFFERENT if differing else console.DONE


def _make(job: Job, progress: Progress = silent) -> Result | Failure:
    from scatter_studio.cli.replaying import make  # With workers, this process never needs numba.

    return make(job, progress)


def _start_worker(threads: int) -> None:
    os.environ.setdefault("NUMBA_NUM_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.


def _in_processes(jobs: list[Job], processes: int, threads: int) -> Iterator[Result | Failure]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_worker, (threads,))
    try:
        for future in [pool.submit(_make, job) for job in jobs]:
            try:
                yield future.result()
            except BrokenExecutor:
                yield Failure(
                    "a worker process was stopped, most likely for lack of memory. Try fewer --jobs."
                )
    finally:
        pool.shutdown(cancel_futures=True)  # Worlds under way finish, so that none leaves half a file.


def _print_json(job: Job, result: Result) -> None:
    line = {
        "session": str(job.session),
        "seed": result.seed,
        "instances": result.instances,
        "candidates": result.placed + sum(result.rejected.values()),
        "placed": result.placed,
        "rejected": result.rejected,
        "digest": result.digest,
        "outputs": list(map(str, result.written)),
    }
    if result.saved_digest:
        line |= {"verified": not result.differs, "savedDigest": result.saved_digest}
    console.say_json(line)


def _print_text(job: Job, result: Result) -> None:
    console.say(f"{job}: {counted(result.instances, 'instance')}; {result.account}")
    console.say(f"  digest {result.digest}")
    if result.differs:
        skipped = "; nothing was exported" if job.outputs else ""
        console.say(f"  DIFFERS from the saved {result.saved_digest}{skipped}")
    elif result.saved_digest:
        console.say("  verified: it matches the saved digest")
    for path in result.written:
        console.say(f"  wrote {path}")
