"""`quoth doctor`."""

from argparse import Namespace

from driver.cli import DONE, FAILED
from driver.cli.terminal import print_json, say
from pkb.threads import run_blocking
from tools.workflows.doctor import examine


def doctor(arguments: Namespace) -> int:
    results = run_blocking(examine(arguments.db, offline=arguments.offline, model=arguments.model))
    if arguments.json:
        print_json([{"check": name, "ok": ok, "detail": detail} for name, ok, detail in results])
    else:
        for name, ok, detail in results:
            say(detail, lead=(f"{'ok' if ok else 'FAIL':<5}{name:<11}", "green" if ok else "red"))
    return DONE if all(ok for _, ok, _ in results) else FAILED
