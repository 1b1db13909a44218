"""The `regretbook` command. Each subcommand imports its code when it runs, so help is quick."""

import contextlib
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from click import argument, option

from lib.errors import UserError
from lib.grading.execution.limits import CELL_SECONDS

_JOBS = min(os.cpu_count() or 1, 8)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
_NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
_set_option = option("--set", "problem_set", help="A problem set, if not the last one graded.")


def main() -> None:
    """Run the command. It is soon over, so little time goes on collecting garbage."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones spin, on the sandbox's cores
    gc.set_threshold(100_000)
    try:
        app()
    finally:
        gc.freeze()


@click.group(context_settings={"max_content_width": 100})
def app() -> None:
    """Lay out the course, release problem sets, and grade submissions."""


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows is not UTF-8
    try:
        yield
    except (UserError, OSError) as error:
        raise click.ClickException(str(error)) from None
    except KeyboardInterrupt:
        click.echo("Stopped.", err=True)
        sys.exit(130)


@app.command()
@argument("folder", type=click.Path(path_type=Path))
def new(folder: Path) -> None:
    """Lay out the book and the exercises in FOLDER. Nothing is overwritten."""
    from lib.new_course import write_course

    with _plain_errors():
        write_course(folder)
    click.echo(f"Wrote {folder}. Build its site with: jupyter-book build {folder}")


@app.command()
@argument("solutions", nargs=-1, required=True, type=_FILE)
@option("--out", required=True, type=_NEW_FOLDER, help="The folder for the exercise notebooks.")
def release(solutions: tuple[Path, ...], out: Path) -> None:
    """Check solution notebooks, and write the students' copies."""
    from lib.problem_sets.release import release

    with _plain_errors():
        for path in release(list(solutions), out):
            click.echo(f"Wrote {path}")


@app.command()
@argument("solution", type=_FILE)
@argument("inputs", metavar="[SUBMISSIONS]...", nargs=-1, type=_FILE_OR_FOLDER)
@option("--out", required=True, type=_NEW_FOLDER, help="The folder for the results.")
@option("--gradebook", type=_FILE, help="Your learning system's export, to fill in.")
@option("--column", help="The gradebook's column, if it is unclear.")
@option("--overrides", multiple=True, type=_FILE, help="A table of your own marks. Repeatable.")
@option("--book", help="The book's address, for links in feedback.")
@option("--show-answers", is_flag=True, help="Put expected answers and explanations in feedback.")
@option(
    "--sandbox",
    type=click.Choice(["auto", "linux", "portable"]),
    default="auto",
    show_default=True,
    help="What confines students' code.",
)
@option(
    "--jobs",
    type=click.IntRange(1, 256),
    default=_JOBS,
    show_default=True,
    help="Notebooks to run at once.",
)
@option(
    "--timeout", type=click.FloatRange(0.1), help=f"Seconds for a cell, at first {CELL_SECONDS:g}."
)
@option("--no-isolation", is_flag=True, help="Let students' code reach your files and the key.")
def grade(sandbox: str, no_isolation: bool, **options: Any) -> None:
    """Run and mark submissions.

    SOLUTION is a solution notebook, and SUBMISSIONS are notebooks, folders or zips. Students who
    are in the results already are kept, so with no SUBMISSIONS this regrades them.
    """
    with _plain_errors():
        from lib.grading.execution import open_sandbox

        kind = "none" if no_isolation else sandbox
        with open_sandbox(kind) as confined:
            if options["inputs"]:
                confined.start()
            from lib.grading import batch, job  # these load while the sandbox does

            click.echo("\n".join(batch.grade(job.Job(sandbox=kind, **options), confined)))


@app.command()
@argument("results", type=_FOLDER)
@option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free port.")
@_set_option
def review(results: Path, port: int, problem_set: str | None) -> None:
    """Mark written answers and settle doubts, in a browser.

    RESULTS is the --out of grade. The page is served on this machine alone.
    """
    with _plain_errors():
        from lib.grading import batch
        from lib.grading.review.server import serve

        folder = results.resolve()
        serve(
            folder, problem_set, port, lambda name: batch.regrade(folder, name, _JOBS), click.echo
        )


@app.command()
@argument("results", type=_FOLDER)
@argument("students", nargs=-1, required=True)
@_set_option
def drop(results: Path, students: tuple[str, ...], problem_set: str | None) -> None:
    """Take students out of the results.

    RESULTS is the --out of grade. STUDENTS are names as in grades.csv, or ids.
    """
    with _plain_errors():
        from lib.grading import batch

        click.echo("\n".join(batch.drop(results, list(students), problem_set)))


@app.command()
@argument("solution", type=_FILE)
@option("--out", required=True, type=_NEW_FILE, help="The zip to write.")
def gradescope(solution: Path, out: Path) -> None:
    """Write an autograder for Gradescope. It holds the key, so keep it private."""
    with _plain_errors():
        from lib.grading.gradescope import write_autograder

        write_autograder(solution, out)
    click.echo(f"Wrote {out}")
