"""Start workers in scratch folders with a bare environment, and hold them to their limits."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Self

import cloudpickle
import matplotlib
import psutil

import wavelab
from wavelab.classroom.grading.confinement import NotConfined, installed
from wavelab.classroom.grading.worker import MAX_FILE, Ask, Run, kill
from wavelab.datasets.downloads import cache_folder

FORK = sys.platform == "linux"  #: elsewhere forking is missing or unsafe, so each job starts anew
MAX_PROCESSES = 32
SLEEP_WINDOW = 0.5  #: seconds, over which it is judged whether a worker sleeps
SLEEP_SHARE = 0.03  #: of a core. A worker that uses less is asleep, not waiting for its turn.


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  #: for one statement, or for all the cases of one exercise
    megabytes: int = 1000  #: beyond what Python and the lesson's imports take
    confined: bool = True  #: whether a worker that cannot confine itself must refuse to run


@dataclass
class Outcome:
    """What a worker reported, by step. None of it can be trusted to have the right form."""

    results: dict[int, Any] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    step: int | None = None  #: the last one begun
    stop: str = ""  #: "done", "timeout", "memory", "output" or "crash"


class Sandbox:
    """Runs jobs, from any number of threads. Leaving the ``with`` block ends all its processes."""

    def __init__(self, imports: Sequence[str], limits: Limits) -> None:
        # A confined worker cannot read the list of fonts, and libseccomp is slow to find.
        self.imports, self.limits = ["import matplotlib.font_manager, pyseccomp", *imports], limits
        self._scratch = tempfile.TemporaryDirectory(prefix="wavelab-", ignore_cleanup_errors=True)
        self._server: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        self.cancelled = threading.Event()
        for fonts in Path(matplotlib.get_cachedir()).glob("fontlist*.json"):  # slow to rebuild
            shutil.copy(fonts, self._scratch.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            with suppress(psutil.Error):
                kill([psutil.Process(self._server.pid)])
            self._server.communicate()
        self._scratch.cleanup()

    def run(self, steps: Mapping[int, Run | Ask], modules: Mapping[str, bytes]) -> Outcome:
        """Take the steps in a new process and folder, until they end or one breaks a limit."""
        with tempfile.TemporaryDirectory(
            dir=self._scratch.name, ignore_cleanup_errors=True
        ) as name:
            folder = Path(name)
            (folder / "home").mkdir()
            for file, code in modules.items():
                (folder / "home" / file).write_bytes(code)
            job = steps, self.limits.megabytes, self.limits.confined
            (folder / "job").write_bytes(cloudpickle.dumps(job))
            with (folder / "report").open("w+b") as report:
                started = None if FORK else self._start(name)
                watch = _Watch(started.pid if started else self._fork(name), steps, self.limits)
                try:
                    while not watch.outcome.stop:
                        if self.cancelled.wait(0.01):
                            raise InterruptedError
                        watch.look(report)
                finally:
                    kill(watch.family)
                    if FORK and watch.family:  # the children of a worker that crashed
                        with suppress(ProcessLookupError):
                            os.killpg(watch.family[0].pid, signal.SIGKILL)
                    if started:
                        started.communicate()
        return watch.outcome

    def _start(self, *arguments: str) -> subprocess.Popen[str]:
        scratch = self._scratch.name
        environment = {
            **{name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ},  # Windows
            **dict.fromkeys(("HOME", "USERPROFILE", "MPLCONFIGDIR"), scratch),
            **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
            "NUMBA_CACHE_DIR": ".numba",  # relative, so that each worker keeps its own
            "WAVELAB_DATA": str(cache_folder()),
            "PATH": os.defpath,
            "PYTHONPATH": os.pathsep.join([str(Path(wavelab.__file__).parents[1]), *installed()]),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "MPLBACKEND": "agg",
        }
        code = "from wavelab.classroom.grading.worker import main; main()"
        return subprocess.Popen(
            [sys.executable, "-P", "-c", code, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=scratch,
            env=environment,
            text=True,
            start_new_session=True,
        )

    def _fork(self, folder: str) -> int:
        """Have the server fork a worker. It is started, or restarted, when there is none."""
        with self._lock:
            for _ in range(2):
                request: list[object] = [folder]
                if self._server is None:
                    self._server, request = self._start(), [self.imports, folder]
                assert self._server.stdin and self._server.stdout
                with suppress(BrokenPipeError):
                    print(*map(json.dumps, request), sep="\n", file=self._server.stdin, flush=True)
                if reply := self._server.stdout.readline():
                    return int(reply)
                self._server.communicate()
                self._server = None
        raise OSError("could not start a process to run the submissions")


class _Watch:
    """Follows one worker: reads its report, and measures its time and memory."""

    def __init__(self, pid: int, steps: Mapping[int, Run | Ask], limits: Limits) -> None:
        self.steps, self.limits, self.outcome = steps, limits, Outcome()
        self.family: list[psutil.Process] = []  # the worker, then its descendants
        with suppress(psutil.NoSuchProcess):
            self.family.append(psutil.Process(pid))
        self.base_memory: int | None = None  # known once the worker is ready
        self.starts_left = 5 * len(steps)
        self.unread, self.looks = b"", 0
        self.spent = self.cpu = 0.0  # seconds: charged to this step, and computed in all
        self.began = time.monotonic()
        self.window = self.began, self.cpu  # the clock and the CPU time at the window's start

    def look(self, report: IO[bytes]) -> None:
        verdict = self._measure()  # first, so that a dead worker's last words are still read
        step = self.outcome.step
        *lines, self.unread = (self.unread + report.read(MAX_FILE)).split(b"\n")
        for line in lines:
            with suppress(ValueError, RecursionError):
                self._hear(json.loads(line))
        if report.tell() >= MAX_FILE:
            verdict = "output"
        if (
            verdict
            and not self.outcome.stop
            and (verdict != "timeout" or step == self.outcome.step)
        ):
            if self.base_memory is None:
                raise OSError("could not start a process to run the submissions")
            self.outcome.stop = verdict

    def _hear(self, event: Any) -> None:
        outcome = self.outcome
        match event:
            case {"not_confined": str(shortfall)} if self.base_memory is None:
                raise NotConfined(shortfall)
            case {"ready": int(memory)} if self.base_memory is None:
                self.base_memory = memory
            case {"start": int(step)} if step in self.steps and self.starts_left:
                outcome.step, self.spent, self.began = step, 0.0, time.monotonic()
                self.window = self.began, self.cpu
                self.starts_left -= 1
            case {"result": result} if outcome.step is not None:
                outcome.results[outcome.step] = result
            case {"error": str(error)} if outcome.step is not None:
                outcome.errors[outcome.step] = error
            case {"stop": "done" | "memory" | "output" | "crash" as why}:
                outcome.stop = outcome.stop or why

    def _measure(self) -> str:
        """The limit that is broken, if any.

        Time is what the whole family computes, and what passes while all of it sleeps. Waiting
        for a turn on a busy machine does not count, so the load does not change the marks.
        The CPU time shows sleep, since Windows and macOS call a sleeping process running.
        """
        now, self.looks = time.monotonic(), self.looks + 1
        try:
            worker = self.family[0]
            status = worker.status()
            if self.looks % 20 == 0 or status != psutil.STATUS_RUNNING:
                self.family[1:] = worker.children(recursive=True)
        except (psutil.Error, IndexError):
            return "crash"
        if status == psutil.STATUS_ZOMBIE or len(self.family) > MAX_PROCESSES:
            return "crash"
        cpu = 0.0
        for process in self.family:
            with suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])  # with that of its children that have ended
        self.spent += max(cpu - self.cpu, 0)
        self.cpu = cpu
        if (elapsed := now - self.window[0]) >= SLEEP_WINDOW:
            if cpu - self.window[1] < SLEEP_SHARE * elapsed:
                self.spent += elapsed
            self.window = now, cpu
        if self.base_memory is None:
            return "timeout" if now - self.began > 300 else ""
        memory = 0
        for process in self.family:
            with suppress(psutil.Error):
                memory += max(0, process.memory_info().rss - self.base_memory)
        if memory > self.limits.megabytes * 10**6:
            return "memory"
        too_long = self.spent > self.limits.seconds or now - self.began > 20 * self.limits.seconds
        return "timeout" if too_long else ""
