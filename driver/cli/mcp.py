"""`quoth mcp`."""

from argparse import Namespace

from agent import Agent
from driver import mcp
from driver.cli import DONE
from pkb.threads import run_blocking


def serve(arguments: Namespace) -> int:
    with Agent(db=arguments.db, ask=None) as agent:
        run_blocking(mcp.serve(agent, offline=arguments.offline))
    return DONE
